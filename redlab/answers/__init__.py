"""`verify` and `compare`: what they ask of a reduction, and how a wrong answer is explained.

An `Operator` makes inputs whose answers are known, and judges results. `size_search.py` finds
the smallest size at which one is wrong, `counting.py` finds how often each element counts there, and
`diagnosis.py` puts that in words. All of this sees the reduction only from outside.
"""
