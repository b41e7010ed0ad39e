"""The options of lab 3's multiple-choice answers: each spelling, and the option that it means."""

NETWORKS = {
    f"{name}{suffix}": name
    for name in ("sigmoid", "tanh", "relu", "gelu")
    for suffix in ("", " network")
}
CAUSES = {
    **dict.fromkeys(("saturation", "saturated"), "saturation"),
    **dict.fromkeys(("small weights", "smaller weights", "small weight"), "small weights"),
    **dict.fromkeys(
        ("more neurons off", "more neurons are off", "more neurons inactive"), "more neurons off"
    ),
}
RESCUES = {
    **dict.fromkeys(("more steps", "train longer"), "more steps"),
    **dict.fromkeys(("lower rate", "lower learning rate"), "lower rate"),
    **dict.fromkeys(("leaky relu", "leaky"), "leaky relu"),
}
