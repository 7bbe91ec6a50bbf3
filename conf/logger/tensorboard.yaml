tensorboard:
  _target_: hybrid_sched.trainers.tools.EventsLogger
