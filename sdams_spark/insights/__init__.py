"""What people like and dislike, where and since when: `sdams insights`."""
