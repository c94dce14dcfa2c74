from gaussib._recordings.fit import fit

__all__ = ["fit"]
