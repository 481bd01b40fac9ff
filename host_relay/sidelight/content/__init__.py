"""What each screen says, for any front end. Pure, and free of pixels."""
