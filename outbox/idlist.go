package outbox

import "iter"

// IDList is a list of entry IDs, in which consecutive ones take no room. Its zero value is empty.
type IDList struct {
	runs   []idRun
	length int
}

type idRun struct{ first, count int64 }

// Add appends id.
func (l *IDList) Add(id int64) {
	if l == nil {
		return
	}
	l.length++
	if len(l.runs) > 0 {
		last := &l.runs[len(l.runs)-1]
		if last.first+last.count == id {
			last.count++
			return
		}
	}
	l.runs = append(l.runs, idRun{first: id, count: 1})
}

func (l *IDList) addRows(rows []*row) {
	for _, r := range rows {
		l.Add(r.ID)
	}
}

// Len returns how many IDs were added.
func (l *IDList) Len() int {
	if l == nil {
		return 0
	}
	return l.length
}

// All yields the IDs in the order that they were added.
func (l *IDList) All() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		if l == nil {
			return
		}
		for _, run := range l.runs {
			for offset := range run.count {
				if !yield(run.first + offset) {
					return
				}
			}
		}
	}
}
