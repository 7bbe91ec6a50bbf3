"""Schedules built from one order of priority among the jobs, and the search for that order.

No order gives some schedules, but a small change to one moves a job through the whole shop, and
lets the others fall into place. That suits the first part of a search, and large shops.
"""
