from gaussib._files.archive import load

__all__ = ["load"]
