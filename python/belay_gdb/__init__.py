"""Printers and commands for gdb. start.py loads them."""
