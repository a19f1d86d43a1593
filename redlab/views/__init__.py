"""Charts, pictures, the explorer and report pages: all that a person looks at."""
