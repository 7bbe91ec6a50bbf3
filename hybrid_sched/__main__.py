"""`python -m hybrid_sched` is the `hybrid-sched` command."""

from hybrid_sched.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
