package service

import (
	"cmp"
	"context"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/auth"
	"github.com/jetjob/jetjob/subjects/job"
)

// Users lists the users by name.
func (s *Service) Users(ctx context.Context, who Principal) ([]api.User, error) {
	if err := who.may(administer, allApps); err != nil {
		return nil, err
	}
	users, err := s.cfg.Access.Directory.Users(ctx)
	return users, fromStore(err)
}

// AddUser adds a user, and gives the link with which they choose a password.
func (s *Service) AddUser(ctx context.Context, who Principal, wanted api.NewUser) (api.Link, error) {
	if err := cmp.Or(who.may(administer, allApps), auth.CheckUserName("name", wanted.Name), checkRoles(wanted.Roles)); err != nil {
		return api.Link{}, err
	}
	link, err := s.cfg.Access.Directory.AddUser(ctx, wanted.Name, wanted.Roles, s.witness(who.did("user.add", "")))
	if err != nil {
		return api.Link{}, fromStore(err)
	}
	return s.cfg.Access.Link(link), nil
}

// ChangeUser changes a user's roles, or disables or enables them.
func (s *Service) ChangeUser(ctx context.Context, who Principal, name string, change api.UserChange) (api.User, error) {
	err := who.may(administer, allApps)
	if change.Roles != nil {
		err = cmp.Or(err, checkRoles(*change.Roles))
	}
	if err != nil {
		return api.User{}, err
	}
	after, err := s.cfg.Access.Directory.ChangeUser(ctx, name, change, s.witness(who.did("user.change", "")))
	return after, fromStore(err)
}

// DeleteUser removes a user, with their sessions and tokens.
func (s *Service) DeleteUser(ctx context.Context, who Principal, name string) error {
	if err := who.may(administer, allApps); err != nil {
		return err
	}
	return fromStore(s.cfg.Access.Directory.RemoveUser(ctx, name, s.witness(who.did("user.delete", ""))))
}

// ResetUser forgets a user's password, ends their sessions, and gives a new link.
func (s *Service) ResetUser(ctx context.Context, who Principal, name string) (api.Link, error) {
	if err := who.may(administer, allApps); err != nil {
		return api.Link{}, err
	}
	link, err := s.cfg.Access.Directory.ResetUser(ctx, name, s.witness(who.did("user.reset", "")))
	if err != nil {
		return api.Link{}, fromStore(err)
	}
	return s.cfg.Access.Link(link), nil
}

func checkRoles(roles api.Roles) error {
	if len(roles) > job.MaxListLength {
		return wrong("roles", "has %d items, and the limit is %d: give a role in every app, as in *:viewer", len(roles), job.MaxListLength)
	}
	return nil
}
