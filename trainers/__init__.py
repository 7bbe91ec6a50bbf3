"""Lightning modules, callbacks and the tasks behind `train`. They call the library and log it."""
