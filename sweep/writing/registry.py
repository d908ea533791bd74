from sweep.writing.files import WRITERS as WRITERS
