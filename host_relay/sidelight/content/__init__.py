"""What each screen says, for any front end. Pure, and free of pixels.

A front end builds a `snapshot.Snapshot` and calls one function for each screen, or
`screens.follow` with a link. It gets structs that encode as JSON and hold only cleaned text.
"""
