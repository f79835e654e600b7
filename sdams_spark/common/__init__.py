"""What every layer uses: errors with their exit codes, and progress."""
