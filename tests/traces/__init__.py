"""Writes hardware traces whose every instruction is known: python3 -m traces.make_captures --help"""
