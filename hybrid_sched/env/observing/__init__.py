"""What a policy sees of a state.

`outlook` is what is known before the first step, and `forecast` what follows from it in a state.
`shortlist` picks the actions that are worth a look, and `inputs` describes them.
"""
