"""What the reports share: the page's frame, charts and players."""
