"""The compiled engine. `entry.py` is the only way in."""
