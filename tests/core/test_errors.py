from gomea.core.errors import unknown


def test_a_message_lists_only_the_first_of_very_many_allowed_names():
    message = str(unknown("column", "c4000x", [f"c{index}" for index in range(5000)]))
    assert "did you mean 'c4000'" in message
    assert message.endswith("c58, c59 and 4,940 more")
