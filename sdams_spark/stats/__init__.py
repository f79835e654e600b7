"""What the counts show. No Spark."""
