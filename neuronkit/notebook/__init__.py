"""The student's interface: `grader`, check feedback, `show` and the hand-in check."""
