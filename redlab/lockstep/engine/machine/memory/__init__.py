"""Instructions that read or write memory."""
