from sweep.model.wkb import LINESTRING, POINT, parse

__all__ = ["LINESTRING", "POINT", "parse"]
