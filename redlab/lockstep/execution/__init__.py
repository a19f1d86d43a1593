"""Load the engine, set it up for a launch, run it, and collect what it recorded."""
