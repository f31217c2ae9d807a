"""The full-screen table. `app` opens it; `live` and `review` hold what it shows; `draw` paints that.

Only `shell` and `unix_driver` import Textual, and only `session_thread` imports trio.
"""
