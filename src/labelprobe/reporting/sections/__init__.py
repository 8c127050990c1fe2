"""What each analysis shows, built from its records."""
