"""Put the engine's raw records into words: source lines, array elements, threads and values."""
