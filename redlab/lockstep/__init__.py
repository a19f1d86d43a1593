"""The lock-step checker: decode PTX, run it in compiled code, and explain what that found."""
