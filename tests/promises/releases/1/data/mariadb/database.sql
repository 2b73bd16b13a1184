SET foreign_key_checks = 0;
CREATE TABLE `account_emailaddress` (
  `id` int(11) NOT NULL AUTO_INCREMENT,
  `email` varchar(254) NOT NULL,
  `verified` tinyint(1) NOT NULL,
  `primary` tinyint(1) NOT NULL,
  `user_id` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `account_emailaddress_user_id_email_987c8728_uniq` (`user_id`,`email`),
  KEY `account_emailaddress_email_03be32b2` (`email`),
  CONSTRAINT `account_emailaddress_user_id_2c513194_fk_accounts_user_id` FOREIGN KEY (`user_id`) REFERENCES `accounts_user` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
CREATE TABLE `account_emailconfirmation` (
  `id` int(11) NOT NULL AUTO_INCREMENT,
  `created` datetime(6) NOT NULL,
  `sent` datetime(6) DEFAULT NULL,
  `key` varchar(64) NOT NULL,
  `email_address_id` int(11) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `key` (`key`),
  KEY `account_emailconfirm_email_address_id_5b7f8c58_fk_account_e` (`email_address_id`),
  CONSTRAINT `account_emailconfirm_email_address_id_5b7f8c58_fk_account_e` FOREIGN KEY (`email_address_id`) REFERENCES `account_emailaddress` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
CREATE TABLE `accounts_action` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `done_at` datetime(6) NOT NULL,
  `actor_name` varchar(150) NOT NULL,
  `kind` varchar(20) NOT NULL,
  `target_key` varchar(64) NOT NULL,
  `target` varchar(200) NOT NULL,
  `detail` varchar(300) NOT NULL,
  `actor_id` bigint(20) DEFAULT NULL,
  PRIMARY KEY (`id`),
  KEY `accounts_action_target_key_34950a05` (`target_key`),
  KEY `accounts_action_actor_id_20ca6f59` (`actor_id`)
) ENGINE=InnoDB AUTO_INCREMENT=30 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `accounts_action` VALUES(1,'2026-12-25 02:00:10.018008','admin','issue_token','accounts.user:5','shop','',1);
INSERT INTO `accounts_action` VALUES(2,'2026-12-25 02:00:22.378196','editor','publish','redpackets.redpacket:1','昨天的红包','¥100.00 / 10',2);
INSERT INTO `accounts_action` VALUES(3,'2026-12-25 02:00:22.512524','editor','close','redpackets.redpacket:1','昨天的红包','',2);
INSERT INTO `accounts_action` VALUES(4,'2026-12-25 02:00:22.557286','finance','reverse','redpackets.share:6','昨天的红包 #6','¥10.00, frozen: 刷单',3);
INSERT INTO `accounts_action` VALUES(5,'2026-12-25 02:00:22.574709','finance','freeze','accounts.user:11','frozen','刷单',3);
INSERT INTO `accounts_action` VALUES(6,'2026-12-26 02:00:01.429428','editor','publish','coupons.coupon:2','茶叶折扣','12.50% × 6',2);
INSERT INTO `accounts_action` VALUES(7,'2026-12-26 02:00:02.777246','','import_codes','coupons.coupon:3','Partner','0 → 4; codes.csv',NULL);
INSERT INTO `accounts_action` VALUES(8,'2026-12-26 02:00:03.251032','editor','publish','coupons.coupon:3','Partner','¥5.00 × 4',2);
INSERT INTO `accounts_action` VALUES(9,'2026-12-26 02:00:03.301730','shop','redeem','coupons.redemption:1','K3FEGP7EMDKXTAGA · 订单 generated redeemed','¥42.00 − ¥5.25',5);
INSERT INTO `accounts_action` VALUES(10,'2026-12-26 02:00:03.336921','shop','redeem','coupons.redemption:2','TCNDPEQNK9QC4QPA · 订单 generated rolled back','¥42.00 − ¥5.25',5);
INSERT INTO `accounts_action` VALUES(11,'2026-12-26 02:00:03.350913','cashier','roll_back','coupons.redemption:2','TCNDPEQNK9QC4QPA · 订单 generated rolled back','¥42.00 − ¥5.25',4);
INSERT INTO `accounts_action` VALUES(12,'2026-12-26 02:00:03.386599','shop','redeem','coupons.redemption:3','TEA-AB12 · 订单 partner redeemed','¥42.00 − ¥5.00',5);
INSERT INTO `accounts_action` VALUES(13,'2026-12-26 02:00:03.413239','shop','redeem','coupons.redemption:4','TEA-0003 · 订单 partner rolled back','¥42.00 − ¥5.00',5);
INSERT INTO `accounts_action` VALUES(14,'2026-12-26 02:00:03.426623','cashier','roll_back','coupons.redemption:4','TEA-0003 · 订单 partner rolled back','¥42.00 − ¥5.00',4);
INSERT INTO `accounts_action` VALUES(15,'2026-12-26 02:00:03.444190','mei','withdraw','wallet.withdrawal:1','W261226BCEG8X93PHEXRSQ2FDPCS','¥2.00 → mei@example.com',6);
INSERT INTO `accounts_action` VALUES(16,'2026-12-26 02:00:03.462136','bo','withdraw','wallet.withdrawal:2','W261226TX37N4XK793PMMP687WYR','¥3.00 → oAbC-sample-openid',7);
INSERT INTO `accounts_action` VALUES(17,'2026-12-26 02:00:03.479201','plain','withdraw','wallet.withdrawal:3','W261226UTM24SYP287F5R8YRAMJM','¥4.00 → 13800138000',9);
INSERT INTO `accounts_action` VALUES(18,'2026-12-26 02:00:03.508609','finance','batch','wallet.batch:1','Batch 1','¥9.00 / 3',3);
INSERT INTO `accounts_action` VALUES(19,'2026-12-26 02:00:03.527896','finance','export','wallet.batch:1','Batch 1','¥9.00 / 3',3);
INSERT INTO `accounts_action` VALUES(20,'2026-12-26 02:00:03.552932','finance','paid','wallet.withdrawal:1','W261226BCEG8X93PHEXRSQ2FDPCS','¥2.00 流水号 0042',3);
INSERT INTO `accounts_action` VALUES(21,'2026-12-26 02:00:03.575597','finance','failed','wallet.withdrawal:2','W261226TX37N4XK793PMMP687WYR','¥3.00 账号有误',3);
INSERT INTO `accounts_action` VALUES(22,'2026-12-26 02:00:03.591859','hyphens','withdraw','wallet.withdrawal:4','W261226BCQ88WTTW9KG54BTFYPUK','¥5.00 → 138‐0013‐8000',10);
INSERT INTO `accounts_action` VALUES(23,'2026-12-26 02:00:03.608229','mei','withdraw','wallet.withdrawal:5','W261226GXFEPP9MCE4SM42R6AMRK','¥1.00 → mei@example.com',6);
INSERT INTO `accounts_action` VALUES(24,'2026-12-26 02:00:03.632775','finance','batch','wallet.batch:2','Batch 2','¥6.00 / 2',3);
INSERT INTO `accounts_action` VALUES(25,'2026-12-26 02:00:03.648581','小林','withdraw','wallet.withdrawal:6','W261226VSEWT4QSBBY8TWG44QRUH','¥6.00 → 林 6222 0000 0000 0000',8);
INSERT INTO `accounts_action` VALUES(26,'2026-12-26 02:00:03.671507','finance','rejected','wallet.withdrawal:6','W261226VSEWT4QSBBY8TWG44QRUH','¥6.00 请核对姓名',3);
INSERT INTO `accounts_action` VALUES(27,'2026-12-26 02:00:03.687765','小林','withdraw','wallet.withdrawal:7','W261226WCDB5UXHP3Y4SXMFZHMGF','¥7.00 → 林 6222 0000 0000 0000',8);
INSERT INTO `accounts_action` VALUES(28,'2026-12-26 02:00:17.706857','editor','publish','redpackets.redpacket:4','读完领红包','¥30.00 / 6',2);
INSERT INTO `accounts_action` VALUES(29,'2026-12-26 02:00:17.731216','editor','publish','redpackets.redpacket:5','Large','¥100.02 / 5001',2);
CREATE TABLE `accounts_user` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `password` varchar(128) NOT NULL,
  `last_login` datetime(6) DEFAULT NULL,
  `is_superuser` tinyint(1) NOT NULL,
  `username` varchar(150) NOT NULL,
  `first_name` varchar(150) NOT NULL,
  `last_name` varchar(150) NOT NULL,
  `email` varchar(254) NOT NULL,
  `is_staff` tinyint(1) NOT NULL,
  `is_active` tinyint(1) NOT NULL,
  `date_joined` datetime(6) NOT NULL,
  `nickname` varchar(64) NOT NULL,
  `is_frozen` tinyint(1) NOT NULL,
  `signup_address` char(39) DEFAULT NULL,
  `signup_channel` varchar(32) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `username` (`username`),
  KEY `accounts_user_signup_address_d531451f` (`signup_address`)
) ENGINE=InnoDB AUTO_INCREMENT=14 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `accounts_user` VALUES(1,'pbkdf2_sha256$1000000$xgWeu4NIkQVn6xh09hiMa4$xbj9fEWUwb6hRwx2v2K9tELZPnz+K1/z9Rau2e/hHC4=','2026-12-25 02:00:08.613664',1,'admin','','','',1,1,'2026-12-25 02:00:05.680337','',0,NULL,'');
INSERT INTO `accounts_user` VALUES(2,'pbkdf2_sha256$1000000$BPJEDlZn7ZIIcSj9sXbnmC$A9e0li1ovRktW+CAjZnkPh0FeW/9NfIFJDzuq7987vg=','2026-12-25 02:00:09.023587',0,'editor','','','',1,1,'2026-12-25 02:00:06.162772','',0,NULL,'');
INSERT INTO `accounts_user` VALUES(3,'pbkdf2_sha256$1000000$GsAsHiDVOoakkEMtGJjT1y$GYFiFhEPmAhsbycdfaZyj8L1lXUyj0/bIQmN8y7jFXc=','2026-12-25 02:00:09.448517',0,'finance','','','',1,1,'2026-12-25 02:00:06.640797','',0,NULL,'');
INSERT INTO `accounts_user` VALUES(4,'pbkdf2_sha256$1000000$EzrmK53IX54rkUypjFzmCi$HkNshCseuZ2xSMqgDv9/NKOnU5S/8r4Pe1tsCLQdY8o=','2026-12-25 02:00:09.982051',0,'cashier','','','',1,1,'2026-12-25 02:00:07.025799','',0,NULL,'');
INSERT INTO `accounts_user` VALUES(5,'pbkdf2_sha256$1000000$PxoT4m6ZrsDmsl2GdCG4mR$R7lImnU7reZTEkfD2YzlW3OvAb3L2o3xtESx8QMNawo=',NULL,0,'shop','','','',1,1,'2026-12-25 02:00:07.413063','',0,NULL,'');
INSERT INTO `accounts_user` VALUES(6,'pbkdf2_sha256$1000000$PLoX3qXVqubMoUwZMkSCVN$hpZYRa5lUQ7voLQNrPr+025H1GkuXBE42QlyBGWh3qo=','2026-12-25 02:00:10.522536',0,'mei','','','',0,1,'2026-12-25 02:00:10.121142','',0,'127.0.0.1','poster');
INSERT INTO `accounts_user` VALUES(7,'pbkdf2_sha256$1000000$CR7oIhHhQh3DbrraYcLKiX$RpShfm92F6od6icxKzfTpJQmuCzroVT4mmCd/LUyIfo=','2026-12-25 02:00:11.023894',0,'bo','','','',0,1,'2026-12-25 02:00:10.539211','',0,'127.0.0.1','poster');
INSERT INTO `accounts_user` VALUES(8,'pbkdf2_sha256$1000000$lUF9O6KvsUJqzN6XRSDL1c$LYnxVBwlUwdDDSGxLYslmL81wu4j1Zz+5c2VzEiNNWw=','2026-12-25 02:00:11.391872',0,'小林','','','',0,1,'2026-12-25 02:00:11.036558','',0,'127.0.0.1','poster');
INSERT INTO `accounts_user` VALUES(9,'pbkdf2_sha256$1000000$q7LmjaYKl2tAaKW6YJOjjf$boMiUxn2xD27p6eTGPDuE5dNjzktNNI6Ac30PTBNBsM=','2026-12-25 02:00:11.754160',0,'plain','','','',0,1,'2026-12-25 02:00:11.401651','',0,'127.0.0.1','poster');
INSERT INTO `accounts_user` VALUES(10,'pbkdf2_sha256$1000000$MX1Qifuqu5Yc8CLb96oxSJ$F68wVrQJD9LI0DjRmdIr3omEJckxphcHel9NwT5PhL8=','2026-12-25 02:00:12.124594',0,'hyphens','','','',0,1,'2026-12-25 02:00:11.764054','',0,'127.0.0.1','poster');
INSERT INTO `accounts_user` VALUES(11,'pbkdf2_sha256$1000000$HW89OMleoPRJuoCtMSjL0h$7AY7A4IzmCM15XcoHi21vX/50hCPQxKT3Y02tSP7R5c=','2026-12-25 02:00:12.390792',0,'frozen','','','',0,1,'2026-12-25 02:00:12.137145','',1,'127.0.0.1','poster');
INSERT INTO `accounts_user` VALUES(12,'pbkdf2_sha256$1000000$GPJe1po4QMUdwruztZrj8b$iNDQOrVKEmzZ8uhuReqke7Z+tgIJPw6RIoHNlH2s3xw=','2026-12-25 02:00:12.742043',0,'tea88','','','',0,1,'2026-12-25 02:00:12.398847','',0,'127.0.0.1','poster');
INSERT INTO `accounts_user` VALUES(13,'pbkdf2_sha256$1000000$eTCdMV1ONIOs3WKnqgK5x5$SgQ+QCuGgxRoD6UO9YwtTXfHo21aqEfuojnkaxMnpMc=','2026-12-25 02:00:13.133558',0,'ｔｅａ８８','','','',0,1,'2026-12-25 02:00:12.754346','',0,'127.0.0.1','');
CREATE TABLE `accounts_user_groups` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `user_id` bigint(20) NOT NULL,
  `group_id` int(11) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `accounts_user_groups_user_id_group_id_59c0b32f_uniq` (`user_id`,`group_id`),
  KEY `accounts_user_groups_group_id_bd11a704_fk_auth_group_id` (`group_id`),
  CONSTRAINT `accounts_user_groups_group_id_bd11a704_fk_auth_group_id` FOREIGN KEY (`group_id`) REFERENCES `auth_group` (`id`),
  CONSTRAINT `accounts_user_groups_user_id_52b62117_fk_accounts_user_id` FOREIGN KEY (`user_id`) REFERENCES `accounts_user` (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=5 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `accounts_user_groups` VALUES(1,2,1);
INSERT INTO `accounts_user_groups` VALUES(2,3,2);
INSERT INTO `accounts_user_groups` VALUES(3,4,3);
INSERT INTO `accounts_user_groups` VALUES(4,5,3);
CREATE TABLE `accounts_user_user_permissions` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `user_id` bigint(20) NOT NULL,
  `permission_id` int(11) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `accounts_user_user_permi_user_id_permission_id_2ab516c2_uniq` (`user_id`,`permission_id`),
  KEY `accounts_user_user_p_permission_id_113bb443_fk_auth_perm` (`permission_id`),
  CONSTRAINT `accounts_user_user_p_permission_id_113bb443_fk_auth_perm` FOREIGN KEY (`permission_id`) REFERENCES `auth_permission` (`id`),
  CONSTRAINT `accounts_user_user_p_user_id_e4f0a161_fk_accounts_` FOREIGN KEY (`user_id`) REFERENCES `accounts_user` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
CREATE TABLE `articles_article` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `title` varchar(200) NOT NULL,
  `slug` varchar(100) NOT NULL,
  `summary` varchar(300) NOT NULL,
  `body` longtext NOT NULL,
  `external_url` varchar(1000) NOT NULL,
  `max_away_seconds` int(10) unsigned NOT NULL CHECK (`max_away_seconds` >= 0),
  `status` varchar(10) NOT NULL,
  `published_at` datetime(6) DEFAULT NULL,
  `updated_at` datetime(6) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `slug` (`slug`),
  KEY `article_listing` (`status`,`published_at`),
  CONSTRAINT `article_has_content` CHECK (`body` <> '' or `external_url` <> '')
) ENGINE=InnoDB AUTO_INCREMENT=4 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `articles_article` VALUES(1,'一杯绿茶','绿茶','水温与时间','水不要太烫 🍵\n\nIt\'s **80 °C**.','',600,'published','2026-12-25 02:00:13.216497','2026-12-25 02:00:13.216919');
INSERT INTO `articles_article` VALUES(2,'草稿','draft','','还没写完。','',600,'draft',NULL,'2026-12-25 02:00:13.241866');
INSERT INTO `articles_article` VALUES(3,'Elsewhere','elsewhere','','','https://example.com/tea',600,'published','2026-12-25 02:00:13.297957','2026-12-25 02:00:13.298301');
CREATE TABLE `articles_articleday` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `day` date NOT NULL,
  `readings` bigint(20) unsigned NOT NULL CHECK (`readings` >= 0),
  `seconds` bigint(20) unsigned NOT NULL CHECK (`seconds` >= 0),
  `revision` bigint(20) unsigned NOT NULL CHECK (`revision` >= 0),
  `pruned` tinyint(1) NOT NULL,
  `article_id` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `one_row_per_article_day` (`article_id`,`day`),
  KEY `articles_articleday_day_0af0fccc` (`day`),
  CONSTRAINT `articles_articleday_article_id_fa4932b2_fk_articles_article_id` FOREIGN KEY (`article_id`) REFERENCES `articles_article` (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=4 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `articles_articleday` VALUES(1,'2026-12-25',3,20,1,0,1);
INSERT INTO `articles_articleday` VALUES(2,'2026-12-25',1,6,1,0,3);
INSERT INTO `articles_articleday` VALUES(3,'2026-12-26',1,5,1,0,1);
CREATE TABLE `articles_image` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `file` varchar(100) NOT NULL,
  `description` varchar(200) NOT NULL,
  `article_id` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `articles_image_article_id_5f6bf24f_fk_articles_article_id` (`article_id`),
  CONSTRAINT `articles_image_article_id_5f6bf24f_fk_articles_article_id` FOREIGN KEY (`article_id`) REFERENCES `articles_article` (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `articles_image` VALUES(1,'images/a16450dc22e70e70173e529b.png','茶杯',1);
CREATE TABLE `articles_reading` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `visitor` bigint(20) DEFAULT NULL,
  `opened_at` datetime(6) NOT NULL,
  `day` date NOT NULL,
  `channel` varchar(32) NOT NULL,
  `client_reported` tinyint(1) NOT NULL,
  `seconds` int(10) unsigned NOT NULL CHECK (`seconds` >= 0),
  `overlap_seconds` int(10) unsigned NOT NULL CHECK (`overlap_seconds` >= 0),
  `depth` smallint(5) unsigned NOT NULL CHECK (`depth` >= 0),
  `cursor_ms` bigint(20) NOT NULL,
  `counted` tinyint(1) NOT NULL,
  `article_id` bigint(20) NOT NULL,
  `reader_id` bigint(20) DEFAULT NULL,
  PRIMARY KEY (`id`),
  KEY `articles_reading_visitor_e6184d35` (`visitor`),
  KEY `articles_reading_counted_2f8e7092` (`counted`),
  KEY `reading_by_article_day` (`article_id`,`day`),
  KEY `reading_by_reader` (`reader_id`,`article_id`),
  CONSTRAINT `articles_reading_article_id_d9061bb4_fk_articles_article_id` FOREIGN KEY (`article_id`) REFERENCES `articles_article` (`id`),
  CONSTRAINT `articles_reading_reader_id_8e854a4e_fk_accounts_user_id` FOREIGN KEY (`reader_id`) REFERENCES `accounts_user` (`id`),
  CONSTRAINT `reading_depth_is_a_percentage` CHECK (`depth` <= 100),
  CONSTRAINT `reading_overlap_fits` CHECK (`overlap_seconds` <= `seconds`)
) ENGINE=InnoDB AUTO_INCREMENT=10 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `articles_reading` VALUES(1,NULL,'2026-12-25 02:00:13.310000','2026-12-25','poster',0,5,0,60,1798164018310,1,1,6);
INSERT INTO `articles_reading` VALUES(2,NULL,'2026-12-25 02:00:13.322000','2026-12-25','poster',1,6,0,60,1798164019322,1,3,7);
INSERT INTO `articles_reading` VALUES(3,NULL,'2026-12-25 02:00:13.333000','2026-12-25','poster',0,7,0,60,1798164020333,1,1,8);
INSERT INTO `articles_reading` VALUES(4,226761220928138701,'2026-12-25 02:00:13.342000','2026-12-25','poster',0,8,0,60,1798164021342,1,1,NULL);
INSERT INTO `articles_reading` VALUES(5,NULL,'2026-12-26 02:00:03.701000','2026-12-26','poster',0,5,0,60,1798250408701,1,1,7);
INSERT INTO `articles_reading` VALUES(6,NULL,'2026-12-26 02:00:09.649000','2026-12-26','group',0,0,0,0,0,0,1,6);
INSERT INTO `articles_reading` VALUES(7,NULL,'2026-12-26 02:00:09.660000','2026-12-26','group',0,0,0,0,0,0,1,9);
INSERT INTO `articles_reading` VALUES(8,NULL,'2026-12-26 02:00:09.671000','2026-12-26','group',1,0,0,0,0,0,3,12);
INSERT INTO `articles_reading` VALUES(9,1323358652843795842,'2026-12-26 02:00:09.679000','2026-12-26','group',0,0,0,0,0,0,1,NULL);
CREATE TABLE `auth_group` (
  `id` int(11) NOT NULL AUTO_INCREMENT,
  `name` varchar(150) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `name` (`name`)
) ENGINE=InnoDB AUTO_INCREMENT=4 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `auth_group` VALUES(1,'editor');
INSERT INTO `auth_group` VALUES(2,'finance');
INSERT INTO `auth_group` VALUES(3,'cashier');
CREATE TABLE `auth_group_permissions` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `group_id` int(11) NOT NULL,
  `permission_id` int(11) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `auth_group_permissions_group_id_permission_id_0cd325b0_uniq` (`group_id`,`permission_id`),
  KEY `auth_group_permissio_permission_id_84c5c92e_fk_auth_perm` (`permission_id`),
  CONSTRAINT `auth_group_permissio_permission_id_84c5c92e_fk_auth_perm` FOREIGN KEY (`permission_id`) REFERENCES `auth_permission` (`id`),
  CONSTRAINT `auth_group_permissions_group_id_b120cbf9_fk_auth_group_id` FOREIGN KEY (`group_id`) REFERENCES `auth_group` (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=42 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `auth_group_permissions` VALUES(1,1,59);
INSERT INTO `auth_group_permissions` VALUES(2,1,60);
INSERT INTO `auth_group_permissions` VALUES(3,1,61);
INSERT INTO `auth_group_permissions` VALUES(4,1,62);
INSERT INTO `auth_group_permissions` VALUES(5,1,63);
INSERT INTO `auth_group_permissions` VALUES(6,1,64);
INSERT INTO `auth_group_permissions` VALUES(7,1,65);
INSERT INTO `auth_group_permissions` VALUES(8,1,66);
INSERT INTO `auth_group_permissions` VALUES(9,1,67);
INSERT INTO `auth_group_permissions` VALUES(10,1,68);
INSERT INTO `auth_group_permissions` VALUES(11,1,69);
INSERT INTO `auth_group_permissions` VALUES(12,1,71);
INSERT INTO `auth_group_permissions` VALUES(13,1,72);
INSERT INTO `auth_group_permissions` VALUES(14,1,73);
INSERT INTO `auth_group_permissions` VALUES(15,1,74);
INSERT INTO `auth_group_permissions` VALUES(16,1,75);
INSERT INTO `auth_group_permissions` VALUES(17,1,76);
INSERT INTO `auth_group_permissions` VALUES(18,1,77);
INSERT INTO `auth_group_permissions` VALUES(19,1,78);
INSERT INTO `auth_group_permissions` VALUES(20,1,79);
INSERT INTO `auth_group_permissions` VALUES(21,1,89);
INSERT INTO `auth_group_permissions` VALUES(22,1,90);
INSERT INTO `auth_group_permissions` VALUES(23,2,69);
INSERT INTO `auth_group_permissions` VALUES(24,2,70);
INSERT INTO `auth_group_permissions` VALUES(25,2,90);
INSERT INTO `auth_group_permissions` VALUES(26,2,74);
INSERT INTO `auth_group_permissions` VALUES(27,2,75);
INSERT INTO `auth_group_permissions` VALUES(28,2,91);
INSERT INTO `auth_group_permissions` VALUES(29,2,79);
INSERT INTO `auth_group_permissions` VALUES(30,2,80);
INSERT INTO `auth_group_permissions` VALUES(31,2,83);
INSERT INTO `auth_group_permissions` VALUES(32,2,52);
INSERT INTO `auth_group_permissions` VALUES(33,2,53);
INSERT INTO `auth_group_permissions` VALUES(34,2,54);
INSERT INTO `auth_group_permissions` VALUES(35,2,85);
INSERT INTO `auth_group_permissions` VALUES(36,2,86);
INSERT INTO `auth_group_permissions` VALUES(37,2,84);
INSERT INTO `auth_group_permissions` VALUES(38,2,87);
INSERT INTO `auth_group_permissions` VALUES(39,2,88);
INSERT INTO `auth_group_permissions` VALUES(40,3,81);
INSERT INTO `auth_group_permissions` VALUES(41,3,82);
CREATE TABLE `auth_permission` (
  `id` int(11) NOT NULL AUTO_INCREMENT,
  `name` varchar(255) NOT NULL,
  `content_type_id` int(11) NOT NULL,
  `codename` varchar(100) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `auth_permission_content_type_id_codename_01ab375a_uniq` (`content_type_id`,`codename`),
  CONSTRAINT `auth_permission_content_type_id_2f476e4b_fk_django_co` FOREIGN KEY (`content_type_id`) REFERENCES `django_content_type` (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=92 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `auth_permission` VALUES(1,'Can add log entry',1,'add_logentry');
INSERT INTO `auth_permission` VALUES(2,'Can change log entry',1,'change_logentry');
INSERT INTO `auth_permission` VALUES(3,'Can delete log entry',1,'delete_logentry');
INSERT INTO `auth_permission` VALUES(4,'Can view log entry',1,'view_logentry');
INSERT INTO `auth_permission` VALUES(5,'Can add permission',2,'add_permission');
INSERT INTO `auth_permission` VALUES(6,'Can change permission',2,'change_permission');
INSERT INTO `auth_permission` VALUES(7,'Can delete permission',2,'delete_permission');
INSERT INTO `auth_permission` VALUES(8,'Can view permission',2,'view_permission');
INSERT INTO `auth_permission` VALUES(9,'Can add group',3,'add_group');
INSERT INTO `auth_permission` VALUES(10,'Can change group',3,'change_group');
INSERT INTO `auth_permission` VALUES(11,'Can delete group',3,'delete_group');
INSERT INTO `auth_permission` VALUES(12,'Can view group',3,'view_group');
INSERT INTO `auth_permission` VALUES(13,'Can add content type',4,'add_contenttype');
INSERT INTO `auth_permission` VALUES(14,'Can change content type',4,'change_contenttype');
INSERT INTO `auth_permission` VALUES(15,'Can delete content type',4,'delete_contenttype');
INSERT INTO `auth_permission` VALUES(16,'Can view content type',4,'view_contenttype');
INSERT INTO `auth_permission` VALUES(17,'Can add session',5,'add_session');
INSERT INTO `auth_permission` VALUES(18,'Can change session',5,'change_session');
INSERT INTO `auth_permission` VALUES(19,'Can delete session',5,'delete_session');
INSERT INTO `auth_permission` VALUES(20,'Can view session',5,'view_session');
INSERT INTO `auth_permission` VALUES(21,'Can add email address',6,'add_emailaddress');
INSERT INTO `auth_permission` VALUES(22,'Can change email address',6,'change_emailaddress');
INSERT INTO `auth_permission` VALUES(23,'Can delete email address',6,'delete_emailaddress');
INSERT INTO `auth_permission` VALUES(24,'Can view email address',6,'view_emailaddress');
INSERT INTO `auth_permission` VALUES(25,'Can add email confirmation',7,'add_emailconfirmation');
INSERT INTO `auth_permission` VALUES(26,'Can change email confirmation',7,'change_emailconfirmation');
INSERT INTO `auth_permission` VALUES(27,'Can delete email confirmation',7,'delete_emailconfirmation');
INSERT INTO `auth_permission` VALUES(28,'Can view email confirmation',7,'view_emailconfirmation');
INSERT INTO `auth_permission` VALUES(29,'Can add social account',8,'add_socialaccount');
INSERT INTO `auth_permission` VALUES(30,'Can change social account',8,'change_socialaccount');
INSERT INTO `auth_permission` VALUES(31,'Can delete social account',8,'delete_socialaccount');
INSERT INTO `auth_permission` VALUES(32,'Can view social account',8,'view_socialaccount');
INSERT INTO `auth_permission` VALUES(33,'Can add social application',9,'add_socialapp');
INSERT INTO `auth_permission` VALUES(34,'Can change social application',9,'change_socialapp');
INSERT INTO `auth_permission` VALUES(35,'Can delete social application',9,'delete_socialapp');
INSERT INTO `auth_permission` VALUES(36,'Can view social application',9,'view_socialapp');
INSERT INTO `auth_permission` VALUES(37,'Can add social application token',10,'add_socialtoken');
INSERT INTO `auth_permission` VALUES(38,'Can change social application token',10,'change_socialtoken');
INSERT INTO `auth_permission` VALUES(39,'Can delete social application token',10,'delete_socialtoken');
INSERT INTO `auth_permission` VALUES(40,'Can view social application token',10,'view_socialtoken');
INSERT INTO `auth_permission` VALUES(41,'Can add Token',11,'add_token');
INSERT INTO `auth_permission` VALUES(42,'Can change Token',11,'change_token');
INSERT INTO `auth_permission` VALUES(43,'Can delete Token',11,'delete_token');
INSERT INTO `auth_permission` VALUES(44,'Can view Token',11,'view_token');
INSERT INTO `auth_permission` VALUES(45,'Can add Token',12,'add_tokenproxy');
INSERT INTO `auth_permission` VALUES(46,'Can change Token',12,'change_tokenproxy');
INSERT INTO `auth_permission` VALUES(47,'Can delete Token',12,'delete_tokenproxy');
INSERT INTO `auth_permission` VALUES(48,'Can view Token',12,'view_tokenproxy');
INSERT INTO `auth_permission` VALUES(49,'Can add account',14,'add_user');
INSERT INTO `auth_permission` VALUES(50,'Can change account',14,'change_user');
INSERT INTO `auth_permission` VALUES(51,'Can delete account',14,'delete_user');
INSERT INTO `auth_permission` VALUES(52,'Can view account',14,'view_user');
INSERT INTO `auth_permission` VALUES(53,'Can freeze and unfreeze a reader',14,'freeze_user');
INSERT INTO `auth_permission` VALUES(54,'Can view logged action',15,'view_action');
INSERT INTO `auth_permission` VALUES(55,'Can add API token',16,'add_apitoken');
INSERT INTO `auth_permission` VALUES(56,'Can change API token',16,'change_apitoken');
INSERT INTO `auth_permission` VALUES(57,'Can delete API token',16,'delete_apitoken');
INSERT INTO `auth_permission` VALUES(58,'Can view API token',16,'view_apitoken');
INSERT INTO `auth_permission` VALUES(59,'Can add article',17,'add_article');
INSERT INTO `auth_permission` VALUES(60,'Can change article',17,'change_article');
INSERT INTO `auth_permission` VALUES(61,'Can delete article',17,'delete_article');
INSERT INTO `auth_permission` VALUES(62,'Can view article',17,'view_article');
INSERT INTO `auth_permission` VALUES(63,'Can add image',18,'add_image');
INSERT INTO `auth_permission` VALUES(64,'Can change image',18,'change_image');
INSERT INTO `auth_permission` VALUES(65,'Can delete image',18,'delete_image');
INSERT INTO `auth_permission` VALUES(66,'Can view image',18,'view_image');
INSERT INTO `auth_permission` VALUES(67,'Can view reading',19,'view_reading');
INSERT INTO `auth_permission` VALUES(68,'Can flush reading time',19,'flush_reading');
INSERT INTO `auth_permission` VALUES(69,'Can pause and resume every reward',21,'pause_all');
INSERT INTO `auth_permission` VALUES(70,'Can add reversal',23,'add_reversal');
INSERT INTO `auth_permission` VALUES(71,'Can add red packet',25,'add_redpacket');
INSERT INTO `auth_permission` VALUES(72,'Can change red packet',25,'change_redpacket');
INSERT INTO `auth_permission` VALUES(73,'Can delete red packet',25,'delete_redpacket');
INSERT INTO `auth_permission` VALUES(74,'Can view red packet',25,'view_redpacket');
INSERT INTO `auth_permission` VALUES(75,'Can view share',26,'view_share');
INSERT INTO `auth_permission` VALUES(76,'Can add coupon',27,'add_coupon');
INSERT INTO `auth_permission` VALUES(77,'Can change coupon',27,'change_coupon');
INSERT INTO `auth_permission` VALUES(78,'Can delete coupon',27,'delete_coupon');
INSERT INTO `auth_permission` VALUES(79,'Can view coupon',27,'view_coupon');
INSERT INTO `auth_permission` VALUES(80,'Can view code',28,'view_code');
INSERT INTO `auth_permission` VALUES(81,'Can add redemption',29,'add_redemption');
INSERT INTO `auth_permission` VALUES(82,'Can change redemption',29,'change_redemption');
INSERT INTO `auth_permission` VALUES(83,'Can view redemption',29,'view_redemption');
INSERT INTO `auth_permission` VALUES(84,'Can view batch',30,'view_batch');
INSERT INTO `auth_permission` VALUES(85,'Can view withdrawal',31,'view_withdrawal');
INSERT INTO `auth_permission` VALUES(86,'Can batch, export and settle withdrawals',31,'pay_withdrawal');
INSERT INTO `auth_permission` VALUES(87,'Can view payee',32,'view_payee');
INSERT INTO `auth_permission` VALUES(88,'Can release a payee from its account',32,'release_payee');
INSERT INTO `auth_permission` VALUES(89,'Can view reading reports',34,'view_reading_reports');
INSERT INTO `auth_permission` VALUES(90,'Can view reward reports',34,'view_reward_reports');
INSERT INTO `auth_permission` VALUES(91,'Can view the books',34,'view_books');
CREATE TABLE `authtoken_token` (
  `key` varchar(40) NOT NULL,
  `created` datetime(6) NOT NULL,
  `user_id` bigint(20) NOT NULL,
  PRIMARY KEY (`key`),
  UNIQUE KEY `user_id` (`user_id`),
  CONSTRAINT `authtoken_token_user_id_35299eff_fk_accounts_user_id` FOREIGN KEY (`user_id`) REFERENCES `accounts_user` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `authtoken_token` VALUES('591b87e5013a949cf6e403ef6cf3b124ed75068a','2026-12-25 02:00:10.017244',5);
CREATE TABLE `core_job` (
  `name` varchar(32) NOT NULL,
  `finished_at` datetime(6) NOT NULL,
  `complete_until` datetime(6) NOT NULL,
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `core_job` VALUES('flush_reading','2026-12-26 02:00:09.602167','2026-12-26 02:00:09.558000');
INSERT INTO `core_job` VALUES('update_reports','2026-12-26 02:00:18.586389','2026-12-26 02:00:18.495646');
CREATE TABLE `coupons_coupon` (
  `reward_ptr_id` bigint(20) NOT NULL,
  `description` varchar(300) NOT NULL,
  `source` varchar(10) NOT NULL,
  `amount_off_fen` bigint(20) unsigned DEFAULT NULL CHECK (`amount_off_fen` >= 0),
  `percent_off` decimal(5,2) DEFAULT NULL,
  `max_discount_fen` bigint(20) unsigned DEFAULT NULL CHECK (`max_discount_fen` >= 0),
  `min_spend_fen` bigint(20) unsigned NOT NULL CHECK (`min_spend_fen` >= 0),
  `valid_until` date DEFAULT NULL,
  `valid_days` int(10) unsigned DEFAULT NULL CHECK (`valid_days` >= 0),
  PRIMARY KEY (`reward_ptr_id`),
  CONSTRAINT `coupons_coupon_reward_ptr_id_c3a2ad80_fk_pool_reward_id` FOREIGN KEY (`reward_ptr_id`) REFERENCES `pool_reward` (`id`),
  CONSTRAINT `coupon_has_one_discount` CHECK (`amount_off_fen` > 0 and `amount_off_fen` is not null and `percent_off` is null or `amount_off_fen` is null and `percent_off` > 0 and `percent_off` is not null and `percent_off` <= 100)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `coupons_coupon` VALUES(2,'','generated',NULL,12.50,800,2000,NULL,30);
INSERT INTO `coupons_coupon` VALUES(3,'','partner',500,NULL,NULL,0,NULL,NULL);
CREATE TABLE `coupons_redemption` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `public_id` varchar(16) NOT NULL,
  `live_unit` bigint(20) unsigned DEFAULT NULL CHECK (`live_unit` >= 0),
  `order_id` varchar(128) NOT NULL,
  `order_key` varchar(64) NOT NULL,
  `order_total_fen` bigint(20) unsigned NOT NULL CHECK (`order_total_fen` >= 0),
  `discount_fen` bigint(20) unsigned NOT NULL CHECK (`discount_fen` >= 0),
  `redeemed_at` datetime(6) NOT NULL,
  `day` date NOT NULL,
  `rolled_back_at` datetime(6) DEFAULT NULL,
  `unit_id` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `public_id` (`public_id`),
  UNIQUE KEY `one_redemption_per_order` (`unit_id`,`order_key`),
  UNIQUE KEY `live_unit` (`live_unit`),
  KEY `coupons_redemption_order_key_a6b46657` (`order_key`),
  KEY `coupons_redemption_day_3462700a` (`day`),
  CONSTRAINT `coupons_redemption_unit_id_c56b6305_fk_pool_unit_id` FOREIGN KEY (`unit_id`) REFERENCES `pool_unit` (`id`),
  CONSTRAINT `redemption_live_until_rolled_back` CHECK (`live_unit` = `unit_id` and `live_unit` is not null and `rolled_back_at` is null or `live_unit` is null and `rolled_back_at` is not null),
  CONSTRAINT `discount_within_total` CHECK (`discount_fen` <= `order_total_fen`)
) ENGINE=InnoDB AUTO_INCREMENT=5 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `coupons_redemption` VALUES(1,'qukzjmc1mwc67qxa',12,'订单 generated redeemed','1e9250fc225407b61a1a8edc4b993737279ee79c44cc70c88216954bc9ee3179',4200,525,'2026-12-26 02:00:03.300230','2026-12-26',NULL,12);
INSERT INTO `coupons_redemption` VALUES(2,'o2t9es0t83g50054',NULL,'订单 generated rolled back','ae2064a56b706089ca6918305ee14eb95eb8ef9e03647c3b01cb0b4ecc969ba1',4200,525,'2026-12-26 02:00:03.335698','2026-12-26','2026-12-26 02:00:03.349355',13);
INSERT INTO `coupons_redemption` VALUES(3,'jtysr84qd468eqnb',18,'订单 partner redeemed','17f0198084f6875a2f0473b92d8a4601fcb8713354542e9d8bedc31734a98dc1',4200,500,'2026-12-26 02:00:03.385450','2026-12-26',NULL,18);
INSERT INTO `coupons_redemption` VALUES(4,'lw9vee0mmt5lh1mu',NULL,'订单 partner rolled back','1f007b842a99520bb41e5ea4d601f057844b0b6d2d6a995c98531b114699fc7f',4200,500,'2026-12-26 02:00:03.412245','2026-12-26','2026-12-26 02:00:03.425043',19);
CREATE TABLE `django_admin_log` (
  `id` int(11) NOT NULL AUTO_INCREMENT,
  `action_time` datetime(6) NOT NULL,
  `object_id` longtext DEFAULT NULL,
  `object_repr` varchar(200) NOT NULL,
  `action_flag` smallint(5) unsigned NOT NULL CHECK (`action_flag` >= 0),
  `change_message` longtext NOT NULL,
  `content_type_id` int(11) DEFAULT NULL,
  `user_id` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `django_admin_log_content_type_id_c4bce8eb_fk_django_co` (`content_type_id`),
  KEY `django_admin_log_user_id_c564eba6_fk_accounts_user_id` (`user_id`),
  CONSTRAINT `django_admin_log_content_type_id_c4bce8eb_fk_django_co` FOREIGN KEY (`content_type_id`) REFERENCES `django_content_type` (`id`),
  CONSTRAINT `django_admin_log_user_id_c564eba6_fk_accounts_user_id` FOREIGN KEY (`user_id`) REFERENCES `accounts_user` (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `django_admin_log` VALUES(1,'2026-12-25 02:00:13.223005','1','一杯绿茶',1,'[{\"added\": {}}, {\"added\": {\"name\": \"image\", \"object\": \"\\u8336\\u676f\"}}]',17,2);
INSERT INTO `django_admin_log` VALUES(2,'2026-12-26 02:00:01.484020','3','Partner',1,'[{\"added\": {}}]',27,2);
CREATE TABLE `django_content_type` (
  `id` int(11) NOT NULL AUTO_INCREMENT,
  `app_label` varchar(100) NOT NULL,
  `model` varchar(100) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `django_content_type_app_label_model_76bd3d3b_uniq` (`app_label`,`model`)
) ENGINE=InnoDB AUTO_INCREMENT=37 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `django_content_type` VALUES(1,'admin','logentry');
INSERT INTO `django_content_type` VALUES(2,'auth','permission');
INSERT INTO `django_content_type` VALUES(3,'auth','group');
INSERT INTO `django_content_type` VALUES(4,'contenttypes','contenttype');
INSERT INTO `django_content_type` VALUES(5,'sessions','session');
INSERT INTO `django_content_type` VALUES(6,'account','emailaddress');
INSERT INTO `django_content_type` VALUES(7,'account','emailconfirmation');
INSERT INTO `django_content_type` VALUES(8,'socialaccount','socialaccount');
INSERT INTO `django_content_type` VALUES(9,'socialaccount','socialapp');
INSERT INTO `django_content_type` VALUES(10,'socialaccount','socialtoken');
INSERT INTO `django_content_type` VALUES(11,'authtoken','token');
INSERT INTO `django_content_type` VALUES(12,'authtoken','tokenproxy');
INSERT INTO `django_content_type` VALUES(13,'core','job');
INSERT INTO `django_content_type` VALUES(14,'accounts','user');
INSERT INTO `django_content_type` VALUES(15,'accounts','action');
INSERT INTO `django_content_type` VALUES(16,'accounts','apitoken');
INSERT INTO `django_content_type` VALUES(17,'articles','article');
INSERT INTO `django_content_type` VALUES(18,'articles','image');
INSERT INTO `django_content_type` VALUES(19,'articles','reading');
INSERT INTO `django_content_type` VALUES(20,'articles','articleday');
INSERT INTO `django_content_type` VALUES(21,'pool','reward');
INSERT INTO `django_content_type` VALUES(22,'pool','unit');
INSERT INTO `django_content_type` VALUES(23,'pool','reversal');
INSERT INTO `django_content_type` VALUES(24,'pool','pause');
INSERT INTO `django_content_type` VALUES(25,'redpackets','redpacket');
INSERT INTO `django_content_type` VALUES(26,'redpackets','share');
INSERT INTO `django_content_type` VALUES(27,'coupons','coupon');
INSERT INTO `django_content_type` VALUES(28,'coupons','code');
INSERT INTO `django_content_type` VALUES(29,'coupons','redemption');
INSERT INTO `django_content_type` VALUES(30,'wallet','batch');
INSERT INTO `django_content_type` VALUES(31,'wallet','withdrawal');
INSERT INTO `django_content_type` VALUES(32,'wallet','payee');
INSERT INTO `django_content_type` VALUES(33,'reports','articlesummary');
INSERT INTO `django_content_type` VALUES(34,'reports','sitesummary');
INSERT INTO `django_content_type` VALUES(35,'reports','rewardsummary');
INSERT INTO `django_content_type` VALUES(36,'reports','rewardday');
CREATE TABLE `django_migrations` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `app` varchar(255) NOT NULL,
  `name` varchar(255) NOT NULL,
  `applied` datetime(6) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=47 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `django_migrations` VALUES(1,'contenttypes','0001_initial','2026-12-25 02:00:00.923279');
INSERT INTO `django_migrations` VALUES(2,'contenttypes','0002_remove_content_type_name','2026-12-25 02:00:00.932705');
INSERT INTO `django_migrations` VALUES(3,'auth','0001_initial','2026-12-25 02:00:00.961853');
INSERT INTO `django_migrations` VALUES(4,'auth','0002_alter_permission_name_max_length','2026-12-25 02:00:00.969321');
INSERT INTO `django_migrations` VALUES(5,'auth','0003_alter_user_email_max_length','2026-12-25 02:00:00.973135');
INSERT INTO `django_migrations` VALUES(6,'auth','0004_alter_user_username_opts','2026-12-25 02:00:00.976220');
INSERT INTO `django_migrations` VALUES(7,'auth','0005_alter_user_last_login_null','2026-12-25 02:00:00.979098');
INSERT INTO `django_migrations` VALUES(8,'auth','0006_require_contenttypes_0002','2026-12-25 02:00:00.979754');
INSERT INTO `django_migrations` VALUES(9,'auth','0007_alter_validators_add_error_messages','2026-12-25 02:00:00.982222');
INSERT INTO `django_migrations` VALUES(10,'auth','0008_alter_user_username_max_length','2026-12-25 02:00:00.984812');
INSERT INTO `django_migrations` VALUES(11,'auth','0009_alter_user_last_name_max_length','2026-12-25 02:00:00.989453');
INSERT INTO `django_migrations` VALUES(12,'auth','0010_alter_group_name_max_length','2026-12-25 02:00:00.993434');
INSERT INTO `django_migrations` VALUES(13,'auth','0011_update_proxy_permissions','2026-12-25 02:00:00.997839');
INSERT INTO `django_migrations` VALUES(14,'auth','0012_alter_user_first_name_max_length','2026-12-25 02:00:01.001773');
INSERT INTO `django_migrations` VALUES(15,'accounts','0001_initial','2026-12-25 02:00:01.044168');
INSERT INTO `django_migrations` VALUES(16,'account','0001_initial','2026-12-25 02:00:01.068676');
INSERT INTO `django_migrations` VALUES(17,'account','0002_email_max_length','2026-12-25 02:00:01.078408');
INSERT INTO `django_migrations` VALUES(18,'account','0003_alter_emailaddress_create_unique_verified_email','2026-12-25 02:00:01.096849');
INSERT INTO `django_migrations` VALUES(19,'account','0004_alter_emailaddress_drop_unique_email','2026-12-25 02:00:01.122625');
INSERT INTO `django_migrations` VALUES(20,'account','0005_emailaddress_idx_upper_email','2026-12-25 02:00:01.130320');
INSERT INTO `django_migrations` VALUES(21,'account','0006_emailaddress_lower','2026-12-25 02:00:01.138722');
INSERT INTO `django_migrations` VALUES(22,'account','0007_emailaddress_idx_email','2026-12-25 02:00:01.150754');
INSERT INTO `django_migrations` VALUES(23,'account','0008_emailaddress_unique_primary_email_fixup','2026-12-25 02:00:01.159349');
INSERT INTO `django_migrations` VALUES(24,'account','0009_emailaddress_unique_primary_email','2026-12-25 02:00:01.166938');
INSERT INTO `django_migrations` VALUES(25,'authtoken','0001_initial','2026-12-25 02:00:01.178339');
INSERT INTO `django_migrations` VALUES(26,'authtoken','0002_auto_20160226_1747','2026-12-25 02:00:01.195926');
INSERT INTO `django_migrations` VALUES(27,'authtoken','0003_tokenproxy','2026-12-25 02:00:01.197209');
INSERT INTO `django_migrations` VALUES(28,'authtoken','0004_alter_tokenproxy_options','2026-12-25 02:00:01.199771');
INSERT INTO `django_migrations` VALUES(29,'accounts','0002_api_token','2026-12-25 02:00:01.200869');
INSERT INTO `django_migrations` VALUES(30,'admin','0001_initial','2026-12-25 02:00:01.216630');
INSERT INTO `django_migrations` VALUES(31,'admin','0002_logentry_remove_auto_add','2026-12-25 02:00:01.226204');
INSERT INTO `django_migrations` VALUES(32,'admin','0003_logentry_add_action_flag_choices','2026-12-25 02:00:01.231898');
INSERT INTO `django_migrations` VALUES(33,'articles','0001_initial','2026-12-25 02:00:01.282785');
INSERT INTO `django_migrations` VALUES(34,'core','0001_initial','2026-12-25 02:00:01.285670');
INSERT INTO `django_migrations` VALUES(35,'pool','0001_initial','2026-12-25 02:00:01.534141');
INSERT INTO `django_migrations` VALUES(36,'coupons','0001_initial','2026-12-25 02:00:01.587169');
INSERT INTO `django_migrations` VALUES(37,'redpackets','0001_initial','2026-12-25 02:00:01.615669');
INSERT INTO `django_migrations` VALUES(38,'reports','0001_initial','2026-12-25 02:00:01.695742');
INSERT INTO `django_migrations` VALUES(39,'sessions','0001_initial','2026-12-25 02:00:01.701332');
INSERT INTO `django_migrations` VALUES(40,'socialaccount','0001_initial','2026-12-25 02:00:01.787556');
INSERT INTO `django_migrations` VALUES(41,'socialaccount','0002_token_max_lengths','2026-12-25 02:00:01.824271');
INSERT INTO `django_migrations` VALUES(42,'socialaccount','0003_extra_data_default_dict','2026-12-25 02:00:01.837570');
INSERT INTO `django_migrations` VALUES(43,'socialaccount','0004_app_provider_id_settings','2026-12-25 02:00:01.866596');
INSERT INTO `django_migrations` VALUES(44,'socialaccount','0005_socialtoken_nullable_app','2026-12-25 02:00:01.910506');
INSERT INTO `django_migrations` VALUES(45,'socialaccount','0006_alter_socialaccount_extra_data','2026-12-25 02:00:01.928903');
INSERT INTO `django_migrations` VALUES(46,'wallet','0001_initial','2026-12-25 02:00:01.992117');
CREATE TABLE `django_session` (
  `session_key` varchar(40) NOT NULL,
  `session_data` longtext NOT NULL,
  `expire_date` datetime(6) NOT NULL,
  PRIMARY KEY (`session_key`),
  KEY `django_session_expire_date_a5c62663` (`expire_date`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `django_session` VALUES('07x06ioi76norzzznrpcwka5e1hp4oih','.eJxVjM0OgyAQhN-Fc2M28uPirX0RssISSSkmCr00ffdq48XjfDPzfQR5v7RS3ZvXFBMHxy9KWYyl5XwTjlqdXdt4dSmIUVhxYRP5J5ejoJwP3J267r85662774lLTZ5qWsrjfF1UM23z7ul7QIhDYCmtCWi11oARDaBX4Kc4RAJtg1FSRUVeaaAeaJgMSkMorfj-AGG0RtE:1xgubL:70ypPZXoVam9wIp96xKHDwQPQRNZ_HXYg7ESH0os4Do','2027-03-25 02:00:11.756041');
INSERT INTO `django_session` VALUES('52hvsvj26nvp7hv9b1ebzgqkye5vy9mg','.eJxVjM0OgyAQhN-Fc2MEfwBv7YuQZXeNpBQTgV6avnu18eJxvpn5PgIQ15qKe_MW5sDk-AUhiinVGG_CQS2Lq5k3F0hMQosL84BPTkcBMR64OXXNf3PWubnviVMJCCWs6XG-LqoF8rJ7WpbkiSSRNZ3yoAwTgek7Kxml7TuYW6s8agV2kIh6BMlWyVmPejBei-8PpUJIEw:1xgubL:cFFt2UOVQFboABtxs70oB2onAcEXU_Ix6g6wJyk10Yg','2027-03-25 02:00:11.025770');
INSERT INTO `django_session` VALUES('94e1jd8vc0xoehgkg7ehs8hg3mdc54ur','.eJxVjEsOgzAMRO_idYXCLyHs2otEtjEiahokSLqpeveGig3LeTPzPoDMa47JvWXzs5fJyQt9gDHmEG7gMKfF5V025ycYoVZwgYT8lHg0GMKBq9NX_TdnvVf3kiQmz5j8Gh_n66JacF-KxxChbTpWuumRqBZjWWsWbTpSMxUotkelVDtooaG1BRLPfdMaNaBB-P4Av2pILA:1xgubM:HdKyGw_bXWbgLnE9xJk7CjziKlOB_utxvemy4VE8vQo','2027-03-25 02:00:12.126708');
INSERT INTO `django_session` VALUES('ej5iuipw8dwt8qqed07cdmdznzz5e404','.eJxVjMEOgyAQRP-Fc2NYFQRv7Y-QZVkjKcVEoZem_15tvHicNzPvI5Boqbm4N69xihwcvzAmMeaa0k04rGV2dePVxSBGASAu0CM9OR8NpnTg5vQ1_81Zb819T5xLJCxxyY_zdVHNuM27x7Ka1NQH1LYlCFIOxiuUnR8ANHUGtLVoWGq26BGDYjAtKvKyl4aIxfcHsm5IMg:1xgubM:KmLAHSN9jsxU5mAwpVavhpfiv_mDElWg7tTjEV2ry7Y','2027-03-25 02:00:12.392251');
INSERT INTO `django_session` VALUES('h6lrfbbxp2z93aeyag5nrbxa5ym84v7q','.eJyFj8FugzAQRP9lzwitwdiGY-_9gqpCi70Ut8WOsFETRfn34jSXqofeVjNvZjVXIGvjHvJIe144ZG8p-xjGlfMSXYLh5Qo_NwxwopS-4uagAsowCN0boSSiqRWqtoI98RZo5QMlt_oAt9fqnwdjyRy8ODrvyF0YvfurTWQ_OBTDvVN4i7WNIW9-qgtSP9xUP0fHn08P9lfBQmk50tJ2jbSiF7JDnHRnejsTspMzN8KKqWdsDXfKKCWVkBJbniVS2xijG9G3pTRxSmUFn09-u8CgtVaIePsGQ9tvIA:1xgubI:zJ6UayelLNLSaCk1JSZwhHXfTHAF3eq0sIP3KMs-auo','2027-03-25 02:00:08.620245');
INSERT INTO `django_session` VALUES('i5tfz442zbdroezdw3ts43uiposm6gct','.eJyFj0FuhDAMRe_iNUIJEBJYdt8TVBUysSlpO8koCeqMRnP3BjqbqovurO_3n-UboLVh83nCLa_ss7OYXfDTifMaKMH4coOfGUY4Y0pfIRJUgBlGqQcj-06IoRbSGNnoCrbE0eOJC83kcohwf63-OTLtpVJoivdAjmBy9Deb0X6w3xf0jv4t1Db4HN1c70j92Kb6ORB_Pj3YX4IV01ra82K6XoiWUUsUAltqLAthjeRWLdQQtkOvlGLCmRfmwba601pRr6RW5pAmTmn_gi9nF68waq2LUty_ASQtces:1xgubJ:3CENw2Fgk49z3Nq7ZZyO6y3oBI-1Wttoidkjl8VlEXc','2027-03-25 02:00:09.026765');
INSERT INTO `django_session` VALUES('it2guszrzsopq0djwp3zarfdfczv7btw','.eJxVjEEOgyAURO_CujFfCxbctRchI3wiKcVEoZumd682blzOzJv3EXBurrnYNy8xRPaWX4hJDLmmdBEWtUy2rrzY6MUgenHqRrgn531ASnvdHLrmzxzz2ty3xLlEhxLn_DheJ9WEddo8_qrJk7lp2QWAyAQ4biGZzMhBtuwA1UqELijSSvVSG-OvBNWZDSbx_QGQwUeo:1xgubK:4z5iLF65GhUV2kW_qIzK3AYg3GQC_giEcoQftM8eR-A','2027-03-25 02:00:10.525220');
INSERT INTO `django_session` VALUES('ixszted54jydnrpwh5dwkhmbxl8e2jlj','.eJxVjMEOgyAQRP-Fc2PEBVy8tT9CVlgjKcVEoZem_15tvHicNzPvI8j7pebi3rzGKXJw_KKYxJBrSjfhqJbZ1Y1XF4MYBIoLG8k_OR8FpXTg5tQ1_81Zb819T5xL9FTikh_n66KaaZt3D5D2kjR2tvXBTGwAlBp7SYjWaFIgvexQTYCtDmq0RH0LpjMIVjKCFt8fZTVGZw:1xgubL:Osjo5wZ7tinDEBpzQl3PGInxunxxuq7idSUwnQD4qrg','2027-03-25 02:00:11.393690');
INSERT INTO `django_session` VALUES('j9zjuq6rg82k2h34jhbgahf8msbcwn3q','.eJxVjEsOgzAMRO-SdYX4xoFduUjk2I6ImgYJkm6q3r2lYsNy3sy8t0KitaRsX7IFH4StPDFENaUS401ZLHmxZZfNBlaTalp1gQ7pIeloMMYDV6ev-m_Oeq_uvyQpB8Ic1jSfr4tqwX05PJ6AOmiRuAbwhGy083ocNQ3cGD_02IJj3WgvYgyMXDvAvtOdH4DZqc8X3_RI7A:1xgubM:uJAI34TlZP1PWjWUEwkTz1UQCYlJ-d9NjCMTKItNgNA','2027-03-25 02:00:12.743827');
INSERT INTO `django_session` VALUES('uuwabpro61o3qk52b4p0miip68f44aaf','.eJyFj8FOxDAMRP_F56pKmtRpe-TOFyBUOYlLA2yyalIBWu2_ky57QRy4WTNvxvYFyLm0xzLTXlaOJTgqIcX5xGVNPsP0dIGfGSY4U84fafPQABWYpBkHiVqIsR0Nyl5jA3vmLdKJK-0or4E3uD43_2yZj1RN6Fp8Q27CHPxfzZJ743gY_pXiS2pdimULtj2Q9u7m9jF5fn-4s78K1npVTSPZvltQ2A5RLJoJBTJ30mtUi1hQ19-sMkqOg3M4dINycrBGK4-9U2I8SjPnfHzBn-ewfcFkjEEhxPUbZfNxEw:1xgubJ:jaqBl12SfH0xfFrJc6myZQV4vvWq-28VKoP7urQyo44','2027-03-25 02:00:09.985915');
INSERT INTO `django_session` VALUES('v0o0byrxiitzbjlwxrwa6qg6x1r95itk','.eJxVjDsOwyAQRO9CHVnAsmC5Sy6Clp-MQrBkQ5ood48duXE5b2beh5H3S6_NvuOaU47BxhflwqbaS7kxS73Ntm9xtTmwiQlgF-jIP2M9GirlwMPpG_6bs96G-55ibdlTy0t9nK-LaqZt3j2gMRmBgA6F1FwpUsGAGI12LjlCLkdDYpReegoAKgpJTkkEwwWiTuz7A4DfRqE:1xgubN:UKQyV1idF6DCu9TkIG-5KOb9uLbnj9wrMsOkqqoi9Q4','2027-03-25 02:00:13.136088');
INSERT INTO `django_session` VALUES('xcx4m59tb0zew3whay7qj3i2u1fu34h0','.eJyFj81OwzAQhN_F5yiyHf9kc-TOEyAUbbxbYqB2FTuiVdV3Jym9IA7cVjPfzGquAkPIa6ojrnXmVGPAGnMaj1znTEUML1fxc4tBnLCUr7yQaARWMSgPvXJGSmiN6QCkbcRaeEl45I0-xIQpsLi9Nv98GffUlui24jtyF8ZIf7UJwwen3aB3TG-5DTnVJU7tjrQPt7TPmfjz6cH-KpixzFvaeoXQkySyvgcK4Llj40BqC84ZUlZrDVOvDSjVwwEsTSaADNppa3naSwuXsq_g8ykuFzF4752U8vYNOc9wvg:1xgubJ:T6jnBgS7tb_mRJ2KX1q7zbXkiy0Afa3pnwCWodPJbWg','2027-03-25 02:00:09.451578');
CREATE TABLE `pool_pause` (
  `id` smallint(5) unsigned NOT NULL CHECK (`id` >= 0),
  `paused_at` datetime(6) NOT NULL,
  PRIMARY KEY (`id`),
  CONSTRAINT `one_pause` CHECK (`id` = 1)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
CREATE TABLE `pool_reversal` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `reason` varchar(200) NOT NULL,
  `reversed_at` datetime(6) NOT NULL,
  `unit_id` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `unit_id` (`unit_id`),
  CONSTRAINT `pool_reversal_unit_id_8cf2d292_fk_pool_unit_id` FOREIGN KEY (`unit_id`) REFERENCES `pool_unit` (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `pool_reversal` VALUES(1,'刷单','2026-12-25 02:00:22.558183',6);
CREATE TABLE `pool_reward` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `public_id` varchar(16) NOT NULL,
  `kind` varchar(16) NOT NULL,
  `title` varchar(100) NOT NULL,
  `status` varchar(10) NOT NULL,
  `listed` tinyint(1) NOT NULL,
  `opens_at` datetime(6) DEFAULT NULL,
  `closes_at` datetime(6) DEFAULT NULL,
  `min_read_seconds` int(10) unsigned NOT NULL CHECK (`min_read_seconds` >= 0),
  `wechat_only` tinyint(1) NOT NULL,
  `stock` int(10) unsigned NOT NULL CHECK (`stock` >= 0),
  `pending` int(11) NOT NULL,
  `stocked_at` datetime(6) DEFAULT NULL,
  `created_at` datetime(6) NOT NULL,
  `closed_at` datetime(6) DEFAULT NULL,
  `article_id` bigint(20) DEFAULT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `public_id` (`public_id`),
  KEY `pool_reward_article_id_72d724c0_fk_articles_article_id` (`article_id`),
  KEY `pool_reward_status_3c1baadc` (`status`),
  CONSTRAINT `pool_reward_article_id_72d724c0_fk_articles_article_id` FOREIGN KEY (`article_id`) REFERENCES `articles_article` (`id`),
  CONSTRAINT `reward_opens_before_closing` CHECK (`opens_at` is null or `closes_at` is null or `closes_at` > `opens_at`),
  CONSTRAINT `reward_reading_has_article` CHECK (`min_read_seconds` = 0 or `article_id` is not null)
) ENGINE=InnoDB AUTO_INCREMENT=6 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `pool_reward` VALUES(1,'gvrg1a6owbjvuiu3','redpacket','昨天的红包','closed',1,'2026-12-25 02:00:22.370756','2026-12-26 02:00:22.370756',0,0,10,0,'2026-12-25 02:00:22.385067','2026-12-25 02:00:22.364795','2026-12-25 02:00:22.518455',NULL);
INSERT INTO `pool_reward` VALUES(2,'rmzohm34a6fhu3yk','coupon','茶叶折扣','live',1,'2026-12-26 02:00:01.417666',NULL,0,0,6,0,'2026-12-26 02:00:01.436124','2026-12-26 02:00:01.412181',NULL,NULL);
INSERT INTO `pool_reward` VALUES(3,'wcq16exscvkwhkk9','coupon','Partner','live',1,'2026-12-26 02:00:03.243554',NULL,0,0,4,0,'2026-12-26 02:00:03.243554','2026-12-26 02:00:01.473054',NULL,NULL);
INSERT INTO `pool_reward` VALUES(4,'1m5579u63x6hs1xm','redpacket','读完领红包','live',1,'2026-12-26 02:00:17.702924','2026-12-27 02:00:17.702924',5,0,6,0,'2026-12-26 02:00:17.710026','2026-12-26 02:00:17.699787',NULL,1);
INSERT INTO `pool_reward` VALUES(5,'arlv546r7jh1f7yp','redpacket','Large','live',1,'2026-12-26 02:00:17.728055','2026-12-27 02:00:17.728055',0,0,5001,0,'2026-12-26 02:00:17.835206','2026-12-26 02:00:17.725860',NULL,NULL);
CREATE TABLE `pool_unit` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `state` varchar(10) NOT NULL,
  `amount_fen` bigint(20) unsigned DEFAULT NULL CHECK (`amount_fen` >= 0),
  `code` varchar(64) DEFAULT NULL,
  `won_at` datetime(6) DEFAULT NULL,
  `won_on` date DEFAULT NULL,
  `place_in_day` int(10) unsigned DEFAULT NULL CHECK (`place_in_day` >= 0),
  `channel` varchar(32) NOT NULL,
  `address` char(39) DEFAULT NULL,
  `reader_id` bigint(20) DEFAULT NULL,
  `reward_id` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `code` (`code`),
  UNIQUE KEY `one_unit_per_reader` (`reward_id`,`reader_id`),
  UNIQUE KEY `one_win_per_place` (`reader_id`,`won_on`,`place_in_day`),
  KEY `unit_by_state` (`reward_id`,`state`),
  KEY `pool_unit_address_d1b72e9e` (`address`),
  CONSTRAINT `pool_unit_reward_id_fcca1ada_fk_pool_reward_id` FOREIGN KEY (`reward_id`) REFERENCES `pool_reward` (`id`),
  CONSTRAINT `unit_has_holder_if_won` CHECK (`reader_id` is not null and `state` = 'won' and `won_at` is not null or `reader_id` is null and `state` in ('free','returned','withdrawn')),
  CONSTRAINT `unit_is_share_or_code` CHECK (`amount_fen` is not null and `amount_fen` between 1 and 20000 and `code` is null or `amount_fen` is null and `code` is not null)
) ENGINE=InnoDB AUTO_INCREMENT=5028 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `pool_unit` VALUES(1,'won',1000,NULL,'2026-12-25 02:00:22.415080','2026-12-25',1,'poster','127.0.0.1',6,1);
INSERT INTO `pool_unit` VALUES(2,'won',1000,NULL,'2026-12-25 02:00:22.427170','2026-12-25',1,'poster','127.0.0.1',7,1);
INSERT INTO `pool_unit` VALUES(3,'won',1000,NULL,'2026-12-25 02:00:22.436472','2026-12-25',1,'poster','127.0.0.1',8,1);
INSERT INTO `pool_unit` VALUES(4,'won',1000,NULL,'2026-12-25 02:00:22.445865','2026-12-25',1,'poster','127.0.0.1',9,1);
INSERT INTO `pool_unit` VALUES(5,'won',1000,NULL,'2026-12-25 02:00:22.458067','2026-12-25',1,'poster','127.0.0.1',10,1);
INSERT INTO `pool_unit` VALUES(6,'won',1000,NULL,'2026-12-25 02:00:22.467784','2026-12-25',1,'poster','127.0.0.1',11,1);
INSERT INTO `pool_unit` VALUES(7,'won',1000,NULL,'2026-12-25 02:00:22.476686','2026-12-25',1,'poster','127.0.0.1',12,1);
INSERT INTO `pool_unit` VALUES(8,'won',1000,NULL,'2026-12-25 02:00:22.485116','2026-12-25',1,'poster','127.0.0.1',13,1);
INSERT INTO `pool_unit` VALUES({9..10},'returned',1000,NULL,NULL,NULL,NULL,'',NULL,NULL,1);
INSERT INTO `pool_unit` VALUES(11,'won',NULL,'QCWD6NMX4WKMN4JX','2026-12-26 02:00:03.268932','2026-12-26',1,'poster','127.0.0.1',6,2);
INSERT INTO `pool_unit` VALUES(12,'won',NULL,'K3FEGP7EMDKXTAGA','2026-12-26 02:00:03.277409','2026-12-26',1,'poster','127.0.0.1',7,2);
INSERT INTO `pool_unit` VALUES(13,'won',NULL,'TCNDPEQNK9QC4QPA','2026-12-26 02:00:03.310467','2026-12-26',1,'poster','127.0.0.1',8,2);
INSERT INTO `pool_unit` VALUES(14,'free',NULL,'GX4FDNWQPWW4F7NX',NULL,NULL,NULL,'',NULL,NULL,2);
INSERT INTO `pool_unit` VALUES(15,'free',NULL,'4DRP7MTHKTDFWHAY',NULL,NULL,NULL,'',NULL,NULL,2);
INSERT INTO `pool_unit` VALUES(16,'free',NULL,'QHJ9P9C6G9X6RQ6Y',NULL,NULL,NULL,'',NULL,NULL,2);
INSERT INTO `pool_unit` VALUES(17,'won',NULL,'00123456','2026-12-26 02:00:03.356891','2026-12-26',2,'poster','127.0.0.1',6,3);
INSERT INTO `pool_unit` VALUES(18,'won',NULL,'TEA-AB12','2026-12-26 02:00:03.364563','2026-12-26',2,'poster','127.0.0.1',7,3);
INSERT INTO `pool_unit` VALUES(19,'won',NULL,'TEA-0003','2026-12-26 02:00:03.391526','2026-12-26',2,'poster','127.0.0.1',8,3);
INSERT INTO `pool_unit` VALUES(20,'free',NULL,'TEA-0004',NULL,NULL,NULL,'',NULL,NULL,3);
INSERT INTO `pool_unit` VALUES(21,'won',334,NULL,'2026-12-26 02:00:17.863009','2026-12-26',3,'group','127.0.0.1',6,4);
INSERT INTO `pool_unit` VALUES(22,'won',562,NULL,'2026-12-26 02:00:17.869144','2026-12-26',3,'poster','127.0.0.1',7,4);
INSERT INTO `pool_unit` VALUES(23,'free',795,NULL,NULL,NULL,NULL,'',NULL,NULL,4);
INSERT INTO `pool_unit` VALUES(24,'free',31,NULL,NULL,NULL,NULL,'',NULL,NULL,4);
INSERT INTO `pool_unit` VALUES(25,'free',459,NULL,NULL,NULL,NULL,'',NULL,NULL,4);
INSERT INTO `pool_unit` VALUES(26,'free',819,NULL,NULL,NULL,NULL,'',NULL,NULL,4);
INSERT INTO `pool_unit` VALUES(27,'won',2,NULL,'2026-12-26 02:00:17.874310','2026-12-26',4,'group','127.0.0.1',6,5);
INSERT INTO `pool_unit` VALUES(28,'won',2,NULL,'2026-12-26 02:00:17.878610','2026-12-26',1,'group','127.0.0.1',12,5);
INSERT INTO `pool_unit` VALUES({29..5027},'free',2,NULL,NULL,NULL,NULL,'',NULL,NULL,5);
CREATE TABLE `redpackets_redpacket` (
  `reward_ptr_id` bigint(20) NOT NULL,
  `total_fen` bigint(20) unsigned NOT NULL CHECK (`total_fen` >= 0),
  `split` varchar(5) NOT NULL,
  `greeting` varchar(60) NOT NULL,
  PRIMARY KEY (`reward_ptr_id`),
  CONSTRAINT `redpackets_redpacket_reward_ptr_id_6e586db6_fk_pool_reward_id` FOREIGN KEY (`reward_ptr_id`) REFERENCES `pool_reward` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `redpackets_redpacket` VALUES(1,10000,'equal','');
INSERT INTO `redpackets_redpacket` VALUES(4,3000,'lucky','恭喜');
INSERT INTO `redpackets_redpacket` VALUES(5,10002,'equal','');
CREATE TABLE `reports_articlesummary` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `updated_at` datetime(6) NOT NULL,
  `readings` bigint(20) unsigned NOT NULL CHECK (`readings` >= 0),
  `readers` bigint(20) unsigned NOT NULL CHECK (`readers` >= 0),
  `seconds` bigint(20) unsigned NOT NULL CHECK (`seconds` >= 0),
  `client_readings` bigint(20) unsigned NOT NULL CHECK (`client_readings` >= 0),
  `client_seconds` bigint(20) unsigned NOT NULL CHECK (`client_seconds` >= 0),
  `readings_by_seconds` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL CHECK (json_valid(`readings_by_seconds`)),
  `readings_by_depth` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL CHECK (json_valid(`readings_by_depth`)),
  `readings_by_channel` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL CHECK (json_valid(`readings_by_channel`)),
  `seconds_by_channel` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL CHECK (json_valid(`seconds_by_channel`)),
  `day` date NOT NULL,
  `revision` bigint(20) unsigned NOT NULL CHECK (`revision` >= 0),
  `article_id` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `one_summary_per_article_day` (`article_id`,`day`),
  KEY `summary_sums_by_day` (`day`,`article_id`,`readings`,`seconds`,`client_seconds`),
  CONSTRAINT `reports_articlesumma_article_id_b8021480_fk_articles_` FOREIGN KEY (`article_id`) REFERENCES `articles_article` (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=4 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `reports_articlesummary` VALUES(1,'2026-12-26 02:00:18.511979',3,3,20,0,0,'[[5, 1], [7, 1], [8, 1]]','[[60, 3]]','[[\"poster\", 3]]','[[\"poster\", 20]]','2026-12-25',1,1);
INSERT INTO `reports_articlesummary` VALUES(2,'2026-12-26 02:00:18.511979',1,1,6,1,6,'[[6, 1]]','[]','[[\"poster\", 1]]','[[\"poster\", 6]]','2026-12-25',1,3);
INSERT INTO `reports_articlesummary` VALUES(3,'2026-12-26 02:00:18.523685',1,1,5,0,0,'[[5, 1]]','[[60, 1]]','[[\"poster\", 1]]','[[\"poster\", 5]]','2026-12-26',1,1);
CREATE TABLE `reports_rewardday` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `day` date NOT NULL,
  `channel` varchar(32) NOT NULL,
  `read` bigint(20) unsigned NOT NULL CHECK (`read` >= 0),
  `qualified` bigint(20) unsigned NOT NULL CHECK (`qualified` >= 0),
  `seconds` bigint(20) unsigned NOT NULL CHECK (`seconds` >= 0),
  `won` bigint(20) unsigned NOT NULL CHECK (`won` >= 0),
  `reversed` bigint(20) unsigned NOT NULL CHECK (`reversed` >= 0),
  `used` bigint(20) unsigned NOT NULL CHECK (`used` >= 0),
  `cost_fen` bigint(20) unsigned NOT NULL CHECK (`cost_fen` >= 0),
  `reward_id` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `one_row_per_reward_day` (`reward_id`,`day`,`channel`),
  CONSTRAINT `reports_rewardday_reward_id_bdea061a_fk_pool_reward_id` FOREIGN KEY (`reward_id`) REFERENCES `pool_reward` (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=7 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `reports_rewardday` VALUES(1,'2026-12-25','poster',0,0,0,8,1,0,7000,1);
INSERT INTO `reports_rewardday` VALUES(2,'2026-12-26','poster',0,0,0,3,0,1,525,2);
INSERT INTO `reports_rewardday` VALUES(3,'2026-12-26','poster',0,0,0,3,0,1,500,3);
INSERT INTO `reports_rewardday` VALUES(4,'2026-12-26','group',1,1,0,1,0,0,334,4);
INSERT INTO `reports_rewardday` VALUES(5,'2026-12-26','poster',1,1,0,1,0,0,562,4);
INSERT INTO `reports_rewardday` VALUES(6,'2026-12-26','group',0,0,0,2,0,0,4,5);
CREATE TABLE `reports_rewardsummary` (
  `reward_id` bigint(20) NOT NULL,
  `updated_at` datetime(6) DEFAULT NULL,
  `revisions` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL CHECK (json_valid(`revisions`)),
  `ends_at` datetime(6) DEFAULT NULL,
  `won` bigint(20) unsigned NOT NULL CHECK (`won` >= 0),
  `use_mark` varchar(64) NOT NULL,
  `pruned` tinyint(1) NOT NULL,
  PRIMARY KEY (`reward_id`),
  CONSTRAINT `reports_rewardsummary_reward_id_36ef0f53_fk_pool_reward_id` FOREIGN KEY (`reward_id`) REFERENCES `pool_reward` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `reports_rewardsummary` VALUES(1,'2026-12-26 02:00:18.532179','{}','2026-12-25 02:00:22.518455',8,'1:1',0);
INSERT INTO `reports_rewardsummary` VALUES(2,'2026-12-26 02:00:18.543813','{}',NULL,3,'1:4:2',0);
INSERT INTO `reports_rewardsummary` VALUES(3,'2026-12-26 02:00:18.552497','{}',NULL,3,'1:4:2',0);
INSERT INTO `reports_rewardsummary` VALUES(4,'2026-12-26 02:00:18.560386','{\"2026-12-25\": 1, \"2026-12-26\": 1}','2026-12-27 02:00:17.702924',2,'1:1',0);
INSERT INTO `reports_rewardsummary` VALUES(5,'2026-12-26 02:00:18.576572','{}','2026-12-27 02:00:17.728055',2,'1:1',0);
CREATE TABLE `reports_sitesummary` (
  `updated_at` datetime(6) NOT NULL,
  `readings` bigint(20) unsigned NOT NULL CHECK (`readings` >= 0),
  `readers` bigint(20) unsigned NOT NULL CHECK (`readers` >= 0),
  `seconds` bigint(20) unsigned NOT NULL CHECK (`seconds` >= 0),
  `client_readings` bigint(20) unsigned NOT NULL CHECK (`client_readings` >= 0),
  `client_seconds` bigint(20) unsigned NOT NULL CHECK (`client_seconds` >= 0),
  `readings_by_seconds` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL CHECK (json_valid(`readings_by_seconds`)),
  `readings_by_depth` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL CHECK (json_valid(`readings_by_depth`)),
  `readings_by_channel` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL CHECK (json_valid(`readings_by_channel`)),
  `seconds_by_channel` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL CHECK (json_valid(`seconds_by_channel`)),
  `day` date NOT NULL,
  `mark` varchar(64) NOT NULL,
  PRIMARY KEY (`day`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `reports_sitesummary` VALUES('2026-12-26 02:00:18.511979',4,4,26,1,6,'[[5, 1], [7, 1], [8, 1], [6, 1]]','[[60, 3]]','[[\"poster\", 4]]','[[\"poster\", 26]]','2026-12-25','2:2:26:4');
INSERT INTO `reports_sitesummary` VALUES('2026-12-26 02:00:18.523685',1,1,5,0,0,'[[5, 1]]','[[60, 1]]','[[\"poster\", 1]]','[[\"poster\", 5]]','2026-12-26','1:1:5:1');
CREATE TABLE `socialaccount_socialaccount` (
  `id` int(11) NOT NULL AUTO_INCREMENT,
  `provider` varchar(200) NOT NULL,
  `uid` varchar(191) NOT NULL,
  `last_login` datetime(6) NOT NULL,
  `date_joined` datetime(6) NOT NULL,
  `extra_data` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL CHECK (json_valid(`extra_data`)),
  `user_id` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `socialaccount_socialaccount_provider_uid_fc810c6e_uniq` (`provider`,`uid`),
  KEY `socialaccount_socialaccount_user_id_8146e70c_fk_accounts_user_id` (`user_id`),
  CONSTRAINT `socialaccount_socialaccount_user_id_8146e70c_fk_accounts_user_id` FOREIGN KEY (`user_id`) REFERENCES `accounts_user` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
CREATE TABLE `socialaccount_socialapp` (
  `id` int(11) NOT NULL AUTO_INCREMENT,
  `provider` varchar(30) NOT NULL,
  `name` varchar(40) NOT NULL,
  `client_id` varchar(191) NOT NULL,
  `secret` varchar(191) NOT NULL,
  `key` varchar(191) NOT NULL,
  `provider_id` varchar(200) NOT NULL,
  `settings` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL CHECK (json_valid(`settings`)),
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
CREATE TABLE `socialaccount_socialtoken` (
  `id` int(11) NOT NULL AUTO_INCREMENT,
  `token` longtext NOT NULL,
  `token_secret` longtext NOT NULL,
  `expires_at` datetime(6) DEFAULT NULL,
  `account_id` int(11) NOT NULL,
  `app_id` int(11) DEFAULT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `socialaccount_socialtoken_app_id_account_id_fca4e0ac_uniq` (`app_id`,`account_id`),
  KEY `socialaccount_social_account_id_951f210e_fk_socialacc` (`account_id`),
  CONSTRAINT `socialaccount_social_account_id_951f210e_fk_socialacc` FOREIGN KEY (`account_id`) REFERENCES `socialaccount_socialaccount` (`id`),
  CONSTRAINT `socialaccount_social_app_id_636a42d7_fk_socialacc` FOREIGN KEY (`app_id`) REFERENCES `socialaccount_socialapp` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
CREATE TABLE `wallet_batch` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `size` int(10) unsigned NOT NULL CHECK (`size` >= 0),
  `total_fen` bigint(20) unsigned NOT NULL CHECK (`total_fen` >= 0),
  `created_at` datetime(6) NOT NULL,
  `exported_at` datetime(6) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `wallet_batch` VALUES(1,3,900,'2026-12-26 02:00:03.507022','2026-12-26 02:00:03.527141');
INSERT INTO `wallet_batch` VALUES(2,2,600,'2026-12-26 02:00:03.631198',NULL);
CREATE TABLE `wallet_payee` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `name` varchar(128) NOT NULL,
  `key` varchar(64) NOT NULL,
  `bound_at` datetime(6) NOT NULL,
  `reader_id` bigint(20) DEFAULT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `key` (`key`),
  UNIQUE KEY `one_payee_per_reader` (`reader_id`)
) ENGINE=InnoDB AUTO_INCREMENT=6 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `wallet_payee` VALUES(1,'mei@example.com','2312120ecbbd3d7b78f3fdecb9ed119ad8ef1ab8f86d1924d6aa2600e8071951','2026-12-26 02:00:03.442802',6);
INSERT INTO `wallet_payee` VALUES(2,'oAbC-sample-openid','d93682b9d9a6caf68a74aeb5fb74d85ded0c150c87cddb2fd14380dc96c0a4af','2026-12-26 02:00:03.460601',7);
INSERT INTO `wallet_payee` VALUES(3,'13800138000','a6942f9771d67f34034d2f1926988ed3fad3bf1b4e7cedb9a31f31398dea43bc','2026-12-26 02:00:03.477597',9);
INSERT INTO `wallet_payee` VALUES(4,'138‐0013‐8000','71bd487646dac40a80a98ea04e6ad523fb08d96631700fa4f50089181171abff','2026-12-26 02:00:03.590426',10);
INSERT INTO `wallet_payee` VALUES(5,'林 6222 0000 0000 0000','c8ad2f7cd83c4c3f44afbbae55a5ba3bdeab2f1b4836ab228ef37698d9d869e8','2026-12-26 02:00:03.647253',8);
CREATE TABLE `wallet_withdrawal` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `amount_fen` bigint(20) unsigned NOT NULL CHECK (`amount_fen` >= 0),
  `payee` varchar(128) NOT NULL,
  `payee_key` varchar(64) NOT NULL,
  `request_key` varchar(64) NOT NULL,
  `bill_number` varchar(28) NOT NULL,
  `state` varchar(10) NOT NULL,
  `reason` varchar(200) NOT NULL,
  `requested_at` datetime(6) NOT NULL,
  `settled_at` datetime(6) DEFAULT NULL,
  `batch_id` bigint(20) DEFAULT NULL,
  `reader_id` bigint(20) DEFAULT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `bill_number` (`bill_number`),
  UNIQUE KEY `one_withdrawal_per_request` (`reader_id`,`request_key`),
  KEY `wallet_withdrawal_batch_id_db06b765_fk_wallet_batch_id` (`batch_id`),
  KEY `withdrawal_by_state` (`state`,`amount_fen`),
  CONSTRAINT `wallet_withdrawal_batch_id_db06b765_fk_wallet_batch_id` FOREIGN KEY (`batch_id`) REFERENCES `wallet_batch` (`id`),
  CONSTRAINT `withdrawal_is_payable` CHECK (`amount_fen` >= 100 and `reader_id` is not null),
  CONSTRAINT `withdrawal_state_fits` CHECK (`batch_id` is null and `settled_at` is null and `state` = 'requested' or `batch_id` is not null and `settled_at` is null and `state` = 'batched' or `batch_id` is not null and `settled_at` is not null and `state` in ('paid','failed') or `settled_at` is not null and `state` = 'rejected')
) ENGINE=InnoDB AUTO_INCREMENT=8 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `wallet_withdrawal` VALUES(1,200,'mei@example.com','2312120ecbbd3d7b78f3fdecb9ed119ad8ef1ab8f86d1924d6aa2600e8071951','6fc63565247226593c49a36e9da488e6e1c33a9a1fcd8a76f55573483136b880','W261226BCEG8X93PHEXRSQ2FDPCS','paid','流水号 0042','2026-12-26 02:00:03.443628','2026-12-26 02:00:03.552257',1,6);
INSERT INTO `wallet_withdrawal` VALUES(2,300,'oAbC-sample-openid','d93682b9d9a6caf68a74aeb5fb74d85ded0c150c87cddb2fd14380dc96c0a4af','6a9bf8080a9636f003c3b91da45caf49d44e2fb974eca1d0a3ad51fd943f942b','W261226TX37N4XK793PMMP687WYR','failed','账号有误','2026-12-26 02:00:03.461520','2026-12-26 02:00:03.574972',1,7);
INSERT INTO `wallet_withdrawal` VALUES(3,400,'13800138000','a6942f9771d67f34034d2f1926988ed3fad3bf1b4e7cedb9a31f31398dea43bc','48e2ddb76df56f530deebe62057b6a8bad9c688762eeea96ff05c02b5b84668e','W261226UTM24SYP287F5R8YRAMJM','batched','','2026-12-26 02:00:03.478554',NULL,1,9);
INSERT INTO `wallet_withdrawal` VALUES(4,500,'138‐0013‐8000','71bd487646dac40a80a98ea04e6ad523fb08d96631700fa4f50089181171abff','41cface5593f18b494f39cc2a245d93ac3740a50ee5e12de4c41f673caa02dd4','W261226BCQ88WTTW9KG54BTFYPUK','batched','','2026-12-26 02:00:03.591260',NULL,2,10);
INSERT INTO `wallet_withdrawal` VALUES(5,100,'mei@example.com','2312120ecbbd3d7b78f3fdecb9ed119ad8ef1ab8f86d1924d6aa2600e8071951','19f1064b619d49d35392eac7261cd7266c720671fc594f4b226f32bf0bee74ba','W261226GXFEPP9MCE4SM42R6AMRK','batched','','2026-12-26 02:00:03.607456',NULL,2,6);
INSERT INTO `wallet_withdrawal` VALUES(6,600,'林 6222 0000 0000 0000','c8ad2f7cd83c4c3f44afbbae55a5ba3bdeab2f1b4836ab228ef37698d9d869e8','c4079b6b4ea5e5c653c6615aaa48945a5091b5c399364876ade374131b7107d3','W261226VSEWT4QSBBY8TWG44QRUH','rejected','请核对姓名','2026-12-26 02:00:03.648045','2026-12-26 02:00:03.670766',NULL,8);
INSERT INTO `wallet_withdrawal` VALUES(7,700,'林 6222 0000 0000 0000','c8ad2f7cd83c4c3f44afbbae55a5ba3bdeab2f1b4836ab228ef37698d9d869e8','a8fbf5f18c10907f573c8af1171cbf96c11357d7f2618b9da302df13b3f68527','W261226WCDB5UXHP3Y4SXMFZHMGF','requested','','2026-12-26 02:00:03.686909',NULL,NULL,8);
COMMIT;
