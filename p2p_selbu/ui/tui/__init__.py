"""The full-screen table. `app` opens it; `live` and `review` hold what it shows; `draw` paints that.

Textual is known to `shell` and `unix_driver` alone, and trio to `backstage` alone.
"""
