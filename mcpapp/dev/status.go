package dev

import (
	"context"
	"crypto/rand"
	"errors"
	"log"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"example.com/unicornrentals/mcpapp/preview"
)

// A cause names the step that has a problem, which stays until that step succeeds. It is one of
// these, or the path of a folder of widgets.
type cause string

const (
	bundlerCause cause = "bundler"
	goCause      cause = "go"
	crashCause   cause = "crash"
)

// A status tells the terminal and every open preview how the builds stand.
type status struct {
	live *preview.Live
	log  *log.Logger

	mu       sync.Mutex
	build    preview.Build
	problems map[cause]preview.Problem
	latest   pages // as last built
	embedded pages // as the running App has them
}

// change publishes the status after edit has changed it.
func (s *status) change(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
	s.build.Problems, s.build.Pages = nil, nil
	for _, cause := range slices.Sorted(maps.Keys(s.problems)) {
		s.build.Problems = append(s.build.Problems, s.problems[cause])
	}
	for file, page := range s.latest {
		if page != s.embedded[file] {
			s.build.Pages = append(s.build.Pages, page)
		}
	}
	s.live.Publish(s.build)
}

// report shows a problem, or takes it away if err is nil. Work that was stopped is not reported.
func (s *status) report(ctx context.Context, cause cause, title string, err error) {
	if ctx.Err() != nil {
		return
	}
	s.change(func() {
		earlier, hadProblem := s.problems[cause]
		if err == nil {
			if hadProblem {
				s.say("The problem is gone.")
			}
			delete(s.problems, cause)
			return
		}
		problem := preview.Problem{Title: title, Detail: err.Error()}
		s.problems[cause] = problem
		if exit, isExit := errors.AsType[*exitError](err); isExit {
			s.say("%s (%s)", title, exit.state) // the terminal has the App's last words already
		} else if problem != earlier {
			s.say("%s\n%v", title, err)
		}
	})
}

func (s *status) hasProblem(cause cause) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, has := s.problems[cause]
	return has
}

// clearWidgetProblems takes away the problems of folders other than those that the App still has.
func (s *status) clearWidgetProblems(folders []string) {
	s.change(func() {
		maps.DeleteFunc(s.problems, func(cause cause, _ preview.Problem) bool {
			return filepath.IsAbs(string(cause)) && !slices.Contains(folders, string(cause))
		})
	})
}

func (s *status) setBuilding(isBuilding bool) {
	s.change(func() { s.build.IsBuilding = isBuilding })
}

func (s *status) latestPages() pages {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.latest
}

func (s *status) widgetsBuilt(latest pages, folder string, took time.Duration) {
	s.change(func() {
		s.latest = latest
		s.build.WidgetsID = rand.Text()
	})
	s.say("Built %s in %v.", filepath.Base(folder), took.Round(time.Millisecond))
}

// appStarted has the preview call its tool again, unless all that is new is pages that it shows already.
func (s *status) appStarted(embedded pages, hasNewCode bool, took time.Duration) {
	s.change(func() {
		s.embedded = embedded
		if hasNewCode {
			s.build.AppID = rand.Text()
		}
	})
	s.say("Built and started the App in %v.", took.Round(10*time.Millisecond))
}

func (s *status) say(format string, args ...any) {
	s.log.Printf(time.Now().Format(time.TimeOnly)+" "+format, args...)
}
