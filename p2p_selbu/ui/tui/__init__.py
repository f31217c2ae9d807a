"""The full-screen table. `app` opens it; `live` and `review` hold what it shows; `draw` paints that.

May import what `ui` may, but no other screen. Only `shell` and `unix_driver` import Textual, and only
`session_thread` imports trio.
"""
