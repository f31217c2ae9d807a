"""What lies over or around a page: menus, dialogs, the chat and passing notes."""
