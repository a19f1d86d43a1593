"""Matrix instructions, whose operands are spread over the lanes of a warp."""
