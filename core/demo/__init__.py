"""A throwaway workspace of sample files."""
