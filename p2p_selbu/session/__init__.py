"""The application on trio: hosting, joining and resuming, from the lobby to the record and the rematch.

May import anything but `ui` and `cli`. Screens know it only through `client`.
"""
