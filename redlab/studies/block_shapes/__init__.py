"""Notebook 06: what each reduction strategy costs at each block shape."""
