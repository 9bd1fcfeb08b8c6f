from tests.workshop import shop

__all__ = ["shop"]
