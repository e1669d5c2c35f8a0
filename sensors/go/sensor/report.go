// Package sensor reports raw events from inside a Go program, and judges nothing.
package sensor

import (
	"encoding/json"
	"os"
	"sync"
)

// A line in a hot loop must not flood the file.
const eventsPerKind = 60
const asksPerAction = 400

// Event is one line of the file that the agent reads.
type Event = map[string]any

// Briefing is what the agent says of the action under way.
type Briefing struct {
	Detailed bool
	Given    map[string]any
}

var (
	Mark      = os.Getenv("FIXTRIAL_MARK")
	recording = os.Getenv("FIXTRIAL_RECORDING") == "1"
	// Without the variables there are no files, and using them does nothing.
	events, _  = os.OpenFile(os.Getenv("FIXTRIAL_EVENTS"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	briefed, _ = os.Open(os.Getenv("FIXTRIAL_BRIEFING"))
	lock       sync.Mutex
	size       int64 = -1
	spent            = map[string]int{}
	briefing   Briefing
	actions    int64
)

func Report(what Event) {
	line, err := json.Marshal(what)
	if err != nil {
		return
	}
	lock.Lock()
	defer lock.Unlock()
	followActions()
	written, _ := events.Write(append(line, '\n'))
	size += int64(written)
}

func MayReport(kind string) bool { return mayReportUpTo(kind, eventsPerKind) }

func mayReportUpTo(kind string, allowance int) bool {
	lock.Lock()
	defer lock.Unlock()
	followActions()
	spent[kind]++
	return spent[kind] <= allowance
}

func Current() Briefing {
	lock.Lock()
	defer lock.Unlock()
	followActions()
	return briefing
}

// Actions counts those that the sensor has seen begin.
func Actions() int64 {
	lock.Lock()
	defer lock.Unlock()
	followActions()
	return actions
}

// Ask gives what the input has under this name. The search learns of the name, and of how the code uses it.
func Ask(name, use string) (value any, isGiven bool) {
	now := Current()
	value, isGiven = now.Given[name]
	if (isGiven || now.Detailed) && mayReportUpTo("ask "+use+name, 1) && (isGiven || mayReportUpTo("ask", asksPerAction)) {
		Report(Event{"type": "ask", "name": name, "use": use})
	}
	return value, isGiven
}

// The agent adds a blank line before each action.
func followActions() {
	info, err := events.Stat()
	if err != nil || recording || info.Size() == size {
		return
	}
	size, spent, briefing = info.Size(), map[string]int{}, Briefing{}
	actions++
	if info, err = briefed.Stat(); err == nil {
		text := make([]byte, info.Size())
		_, _ = briefed.ReadAt(text, 0)
		_ = json.Unmarshal(text, &briefing)
	}
}
