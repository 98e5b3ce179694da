"""Carrying the product across an air gap: `create` on the connected side, `install` on the closed one.

The installer runs straight from our wheel, before any dependency is there. So this file imports nothing, and
`install`, `manifest` and `checks` import only the standard library and platformdirs.
"""
