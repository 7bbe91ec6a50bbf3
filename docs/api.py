"""Build the API reference from the docstrings. Usage: python docs/api.py [FOLDER]"""

import sys
from pathlib import Path

import pdoc

MODULES = [
    "hybrid_sched",
    "hybrid_sched.env",
    "hybrid_sched.env.gym",
    "hybrid_sched.flowshop.dataset",
    "hybrid_sched.flowshop.dataset.stored",
    "hybrid_sched.flowshop.heuristics",
    "hybrid_sched.learning",
    "hybrid_sched.nn",
    "hybrid_sched.optim",
]

if __name__ == "__main__":
    folder = Path(sys.argv[1] if sys.argv[1:] else "build/api")
    pdoc.render.configure(docformat="google", show_source=False)
    pdoc.pdoc(*MODULES, output_directory=folder)
    print(f"The API reference is {folder / 'index.html'}")
