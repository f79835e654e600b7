"""What each review judges, and how: `sdams aspects`."""
