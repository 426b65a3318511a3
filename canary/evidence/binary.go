package evidence

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
)

// The compact form is a gzip stream of one line of HAR that has no content but
// its sizes, followed by each body as it came.

// MarshalBinary returns the recording in a compact form for storage, which is
// quicker to write and read than HAR.
func (r *Recording) MarshalBinary() ([]byte, error) {
	if r == nil {
		return nil, fail.Usage("there is no recording to store")
	}
	bare := *r
	bare.Exchanges = slices.Clone(r.Exchanges)
	for i := range bare.Exchanges {
		bare.Exchanges[i].Body = nil
	}
	log := bare.harLog()
	for i, exchange := range r.Exchanges {
		log.Entries[i].Response.Content.Size = len(exchange.Body)
	}

	var packed bytes.Buffer
	stream, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // the level is valid
	if err := json.NewEncoder(stream).Encode(log); err != nil {
		return nil, err
	}
	for _, exchange := range r.Exchanges {
		_, _ = stream.Write(exchange.Body) // Close reports any error
	}
	err := stream.Close()
	return packed.Bytes(), err
}

// UnmarshalBinary reads what [Recording.MarshalBinary] wrote.
func (r *Recording) UnmarshalBinary(packed []byte) error {
	if r == nil {
		return fail.Usage("there is no recording to read into")
	}
	recording, err := unpack(packed)
	if err != nil {
		return fail.New(miniwatch.Corrupt, "the stored evidence cannot be read: %w", err)
	}
	*r = *recording
	return nil
}

func unpack(packed []byte) (*Recording, error) {
	stream, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(stream, MaxSize))
	if err != nil {
		return nil, err
	}
	line, bodies, _ := bytes.Cut(data, []byte("\n"))
	var log harLog
	if err := json.Unmarshal(line, &log); err != nil {
		return nil, err
	}
	if log.Check == nil {
		return nil, errors.New("it names no check")
	}
	recording := &Recording{Watch: log.Check.Watch, Site: log.Check.Site, At: log.Check.Clock}
	for _, entry := range log.Entries {
		size := entry.Response.Content.Size
		if size < 0 || size > len(bodies) {
			return nil, io.ErrUnexpectedEOF
		}
		exchange, err := entry.exchange(entry.Request.URL, bodies[:size:size])
		if err != nil {
			return nil, err
		}
		recording.Exchanges = append(recording.Exchanges, exchange)
		bodies = bodies[size:]
	}
	return recording, nil
}
