"""What front ends share of C and C++: types, values, declarations and library headers."""
