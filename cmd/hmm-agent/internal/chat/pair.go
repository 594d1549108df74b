package chat

import "strconv"

// Pair puts a stored history in the order that providers insist on: each run
// of calls is followed at once by their results, and no id is used twice. An
// interrupted turn leaves calls without one, and Codex lets messages come between.
func Pair(items []Item) []Item {
	results := map[int]Item{} // by the index of the call
	open := map[string]int{}
	for i, it := range items {
		if it.Kind == Call {
			open[it.CallID] = i
			results[i] = Item{Kind: Result, Text: "The call was interrupted.", Failed: true}
		} else if call, ok := open[it.CallID]; ok && it.Kind == Result {
			results[call] = it
			delete(open, it.CallID)
		}
	}

	paired, used := make([]Item, 0, len(items)), map[string]bool{}
	var due []Item
	for i, it := range items {
		if it.Kind != Call {
			paired, due = append(paired, due...), nil
		} else {
			it.CallID = Identifier(it.CallID)
			for n := i; used[it.CallID]; n += len(items) {
				it.CallID = "call_" + strconv.Itoa(n)
			}
			result := results[i]
			result.CallID, used[it.CallID] = it.CallID, true
			due = append(due, result)
		}
		if it.Kind != Result {
			paired = append(paired, it)
		}
	}
	return append(paired, due...)
}
