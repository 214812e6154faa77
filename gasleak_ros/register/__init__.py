"""What is known of each leak, and of what could not be seen."""
