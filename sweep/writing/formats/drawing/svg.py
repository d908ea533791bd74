from sweep.writing.formats.drawing import write_svg as write_svg
