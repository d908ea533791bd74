from sweep.model.cells import floats as floats
