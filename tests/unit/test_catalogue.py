"""The notebook code that a catalogue's entries stand for."""

from autograder.catalogue import mistake

SOLUTION = """
def scale(amount):
    return 2 * amount

class Base:
    def __init__(self):
        self.history = []

class Account(Base):
    def __init__(self):
        super().__init__()
        self.history.append("opened")
        self.__balance = 1

    def scale(self):
        return scale(self.__balance)

    @property
    def balance(self):
        return self.__balance
"""


def test_a_mistake_replaces_only_the_methods_that_it_defines():
    @mistake("account", methods_of="Account")
    def wrong_start():
        """A hint."""

        def __init__(self):
            super().__init__()
            self.__balance = 5

        def scale(self):
            return scale(self.__balance) + 1

    namespace = {}
    exec(SOLUTION + wrong_start.code, namespace)
    account = namespace["Account"]()
    assert (account.history, account.balance, account.scale()) == ([], 5, 11)
    assert namespace["scale"](1) == 2
