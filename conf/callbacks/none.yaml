# Progress, checkpoints and keep_best need no entry. Add any Lightning callback by its _target_.
{}
