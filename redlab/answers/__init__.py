"""What `redlab.verify` asks of a reduction, and how it explains a wrong answer.

An `Operator` makes inputs whose answers are known, and judges results. `search.py` finds the
smallest size at which one is wrong, `counting.py` finds how often each element counts there, and
`diagnosis.py` puts that in words. All of this sees the reduction only from outside.
"""
