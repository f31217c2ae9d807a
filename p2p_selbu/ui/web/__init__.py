"""The screen for phones: a web page that a laptop serves, for seats that run in its program.

Python decides all that the page shows and offers. The files in `page/` only draw it.
"""
