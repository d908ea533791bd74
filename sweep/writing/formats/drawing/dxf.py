from sweep.writing.formats.drawing import write_dxf as write_dxf
