"""Proved lower bounds. Each is for one stage alone, with the others reduced to delays.

A job's *head* is the soonest that it can be at the stage, and its *tail* the least time that it
needs after it. None of them assumes that setups obey the triangle inequality.
"""
