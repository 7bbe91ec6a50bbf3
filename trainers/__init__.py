"""Lightning modules, data modules and callbacks. They call the library and log it."""
